"""Written words as they should be said, where the phonemizer would say something else."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_WORD = 40  # characters that are said of one word
LONGEST_PHRASE = 300  # characters; synthesis takes memory by the square of a phrase's length
DIGIT_CHARACTERS = 6  # a digit takes as long to say as so many letters

ABBREVIATIONS = {
    "dr.": "doctor",
    "mr.": "mister",
    "mrs.": "missus",
    "ms.": "miz",
    "prof.": "professor",
    "mt.": "mount",
    "jr.": "junior",
    "sr.": "senior",
    "vs.": "versus",
    "e.g.": "for example",
    "i.e.": "that is",
    "etc.": "et cetera",
    "approx.": "approximately",
    "a.m.": "A-M",
    "p.m.": "P-M",
}
CURRENCIES = {"$": ("dollar", "cent", "cents"), "€": ("euro", "cent", "cents"), "£": ("pound", "penny", "pence")}
MAGNITUDES = ("thousand", "million", "billion", "trillion")

_PRICE = re.compile(r"([$€£])(\d+(?:,\d{3})*)(?:\.(\d+))?")
_ENDING = re.compile(r"[,;:.!?]*$")
_UNSPOKEN = re.compile(r"[^\w\s'.,;:!?%&+=@/$€£°-]|_")  # Markdown, emoji, and the brackets of Piper's raw phonemes


class Phrase(NamedTuple):
    """What is synthesised at once."""

    words: list[str]
    spelled: list[str]  # what to say for each


def phrases(sentence: list[str]) -> Iterator[Phrase]:
    """The sentence whole, or a long one in parts."""
    spelled = spell_out([word[:LONGEST_WORD] for word in sentence])
    first = length = 0
    for end, text in enumerate(spelled, 1):
        length += 1 + sum(DIGIT_CHARACTERS if character.isdigit() else 1 for character in text)
        if end == len(spelled) or length > LONGEST_PHRASE:
            yield Phrase(sentence[first:end], spelled[first:end])
            first, length = end, 0


def spell_out(words: list[str]) -> list[str]:
    """What to say for each word, which may be several words or none. Closing punctuation stays, for the melody."""
    spoken = [_plain(word) for word in words]
    for index, word in enumerate(spoken):
        following = spoken[index + 1] if index + 1 < len(spoken) else ""
        bare = word.rstrip(",;:!?")
        if bare.lower() in ABBREVIATIONS:
            spoken[index] = ABBREVIATIONS[bare.lower()] + word[len(bare) :]
        elif bare == "St.":
            spoken[index] = ("saint" if following[:1].isupper() else "street") + word[len(bare) :]
        elif (price := _PRICE.fullmatch(word)) and (magnitude := _ENDING.sub("", following)).lower() in MAGNITUDES:
            spoken[index] = word[1:]
            spoken[index + 1] = f"{magnitude} {CURRENCIES[price[1]][0]}s{following[len(magnitude) :]}"
        else:
            spoken[index] = _PRICE.sub(_price, word)
    return spoken


def _plain(word: str) -> str:
    if re.search(r"https?://|^www\.", word):
        return "a link" + word[len(word.rstrip(",;:.!?")) :]
    word = word.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("\N{EM DASH}", ", ").replace("…", "...")
    word = re.sub(r"(?<=\d)\N{EN DASH}(?=\d)", " to ", word)
    return re.sub(r"\s+(?=[,;:.!?])", "", _UNSPOKEN.sub(" ", word)).strip()


def _price(match: re.Match[str]) -> str:
    (unit, small, smalls), whole, fraction = CURRENCIES[match[1]], match[2], match[3] or "00"
    if len(fraction) != 2:
        return f"{whole}.{fraction} {unit}s"
    cents = int(fraction)
    parts = [f"{whole} {unit}{'s' * (whole != '1')}"] if whole != "0" or not cents else []
    return " and ".join([*parts, f"{cents} {small if cents == 1 else smalls}"] if cents else parts)
