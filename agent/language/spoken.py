"""What a person says for written words: sums, units, signs and abbreviations, and the notations of `notation.py`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from agent.errors import UserError
from agent.language import numbers
from agent.language.notation import CALENDAR, DIGIT_RULES, SIGN_RULES, Rules
from agent.language.numbers import NUMBER, cardinal, ordinal
from agent.language.tables import Classes, layers

KINDS = ("sign", "abbreviation", "title", "unit", "suffix", "currency", "coin", "magnitude")

_HAS_DIGITS = re.compile(r"[\d¼-¾⅐-⅞]")
_HAS_SIGNS = re.compile(r"[^A-Za-z\d\t,'?!;:.-]|[\w:][.:][\w-]|(?<!\w)-|-(?!\w)")
_UNSAID = r"""[^\w\t '".,;:!?()\-\u0300-\u036f\u0900-\u0e7f]|_|(?<!\w)-|-(?!\w)"""
_ROMAN = re.compile(r"L?X{0,3}(?:IX|IV|V?I{0,3})")


class Speller:
    """`spoken.csv` has the words for signs, units, currencies and abbreviations."""

    def __init__(self, model: Path | None, classes: Classes) -> None:
        self._is = classes
        self._names: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)  # for one, and for several
        for row, _ in layers(model, "spoken.csv", ("kind", "written", "said"), ("plural",)):
            if (kind := row.cells["kind"].lower()) not in KINDS:
                raise UserError(f"{row.place}: there is no kind {kind[:80]!r}: choose from {', '.join(KINDS)}")
            for written in row.cells["written"].split():
                self._names[kind].setdefault(written, (row.cells["said"], row.cells["plural"] or row.cells["said"]))
        names = self._names
        self._units = names["suffix"] | names["unit"] | names["currency"]
        self._short_forms = frozenset(names["abbreviation"] | names["title"] | names["unit"])
        self._number_rules = DIGIT_RULES | self._amount_rules()
        self._last_rules = self._leftover_rules()

    def _amount_rules(self) -> Rules:
        currency, magnitude = _any_of(self._names["currency"]), _any_of(self._names["magnitude"])
        article = r"(?P<article>\b[Aa]n?\t)?"
        return {
            "currency before a space": (rf"(?<![^\t(])({currency})\t({NUMBER})(?!\w|\t(?:{magnitude})\b)", r"\2\t\1"),
            "price": (
                rf"{article}(?<![A-Za-z])(?P<unit>{currency})(?P<count>{NUMBER})"
                rf"(?:(?P<gap>\t?)(?P<magnitude>{magnitude})\b)?",
                self._price,
            ),
            "quantity": (
                rf"{article}(?<![\w.])(?P<count>{NUMBER})(?P<gap>[\t -]?)(?P<unit>{_any_of(self._units)})(?![\w']|-\d)",
                self._quantity,
            ),
            "any other number": (NUMBER, lambda number: f" {numbers.unexplained(number[0])} "),
            "hyphen beside a number": (r"(?<= )-(?=\w)|(?<=\w)-(?= )", " "),
        }

    def _leftover_rules(self) -> Rules:
        signs = self._names["sign"]
        return {
            "rate": (rf"/(?=\t?(?:{_any_of(self._is['per'])})\b)", " per "),
            "unit of a rate": (rf"(?<=per )(?:{_any_of(self._units)})\b", lambda short: self._units[short[0]][0]),
            "division": (r"(?<![a-z]{2}\t)(?<=\t)/(?=\t)|(?<=\b[a-z])/(?=[a-z]\b|\s)", " divided by "),
            "choice": (r"(?<=[\w\t])/(?=\t?\w)(?!or\b|[A-Z]+\b)", " or "),
            "sign": (rf"(?:{_any_of(signs)})(?:(?<![a-z])|(?![a-z]))", lambda sign: f" {signs[sign[0]][0]} "),
            "range of days or months": (rf"({CALENDAR}\t?)[-\N{{EN DASH}}](?=\t?{CALENDAR})", r"\1 to "),
            "dash": (r"[—\N{EN DASH}|]|(?<![^\t])--?(?![^\t])|(?<=\w)--(?=\w)", ", "),
            "ellipsis": ("…", "..."),
            "sign that the table lacks": (r"[^\x00-\x7f]", _sign_name),
            "anything unsayable": (_UNSAID, " "),
            "doubled space": ("  +", " "),
            "space at an edge": (r"(?<![^\t(]) | (?![^\t,;:.!?)])", ""),
        }

    def spell(self, words: list[str]) -> list[str]:
        """What is said for each word, with its punctuation. For an emoji or a list's bullet, that has no letters."""
        text = "\t".join(map(self._expanded, ["", *words], words, [*words[1:], ""]))
        text = unicodedata.normalize("NFC", text)
        if has_signs := _HAS_SIGNS.search(text):
            text = _apply(SIGN_RULES, text)
        if has_digits := _HAS_DIGITS.search(text):
            text = _apply(self._number_rules, text)
        if has_signs or has_digits:
            text = _apply(self._last_rules, text)
        return text.split("\t")

    def _expanded(self, previous: str, word: str, following: str) -> str:
        """Writes out abbreviations and Roman numerals. A unit after a number waits for that number's rule."""
        if following[:1].islower() and word.endswith(".") and word[:-1] in self._units:  # "2 tsp. salt"
            word = word[:-1]
        core = word.rstrip(",;:!?)").lstrip("(")
        if core in self._short_forms:
            ends_sentence = core[-1] == word[-1] == "." and self._opens_sentence(following)
            following = following if word.endswith(core) else ""  # a comma parts a street from the next name
            return word.replace(core, self._long_form(core, previous, following)) + "." * ends_sentence
        if (core.isalpha() and not core.isupper()) or word[:1].isdigit():
            return word
        for part in filter(None, re.split(r"[-\N{EN DASH}']", core.removesuffix("."))):  # "Mon-Fri", "Henry VIII's"
            word = word.replace(part, self._long_form(part, previous, following))
        return word

    def _opens_sentence(self, word: str) -> bool:
        return not word or (word[0].isupper() and word.lower() in self._is["sentence_opener"])

    def _long_form(self, short: str, previous: str, following: str) -> str:
        names = self._names
        if short not in self._short_forms:
            return self._numeral(short, previous) if _ROMAN.fullmatch(short) else short
        if short in names["unit"]:
            is_part = re.fullmatch(r"\d/\d|[¼-¾⅐-⅞]", previous)
            return short if re.fullmatch(r"[^/]*\d", previous) else names["unit"][short][not is_part]
        name_follows = following[:1].isupper() and not self._opens_sentence(following)
        ends_name = previous[:1].isupper() or previous[:1].isdigit()  # "Elm Dr."
        if short in names["title"] and (name_follows or not ends_name or short not in names["abbreviation"]):
            return names["title"][short][0]
        return names["abbreviation"][short][0]

    def _numeral(self, numeral: str, previous: str) -> str:
        """ "Chapter IV" and "Henry VIII", but not "an IV" or "Malcolm X"."""
        if previous.lower() in self._is["monarch"] and (len(numeral) > 1 or numeral == "V"):
            return f"the {ordinal(numbers.roman(numeral))}"
        is_numbered = previous.lower() in self._is["numbered"] and (numeral != "I" or previous[0].isupper())
        return cardinal(numbers.roman(numeral)) if is_numbered or numeral in ("II", "III") else numeral

    def _price(self, match: re.Match[str]) -> str:
        (one, many), count, gap = self._names["currency"][match["unit"]], match["count"], match["gap"] or " "
        before = match["article"] or ""
        many = one if match["article"] else many  # "a five dollar fee"
        if match["magnitude"]:
            return f"{before}{cardinal(count)}{gap}{self._names['magnitude'][match['magnitude']][0]} {many}"
        whole, _, cents = count.partition(".")
        coins = self._names["coin"].get(match["unit"])
        if len(cents) != 2 or not coins:
            return f"{before}{cardinal(count)} {one if count == '1' else many}"
        parts = [f"{cardinal(whole)} {one if whole == '1' else many}"] if whole.strip("0") or not int(cents) else []
        if int(cents):
            parts.append(f"{cardinal(cents.lstrip('0'))} {coins[int(cents) != 1]}")
        return before + " and ".join(parts)

    def _quantity(self, match: re.Match[str]) -> str:
        one, many = self._units[match["unit"]]
        singular = match["count"] == "1" or match["article"] or match["gap"] == "-"
        gap = "\t" if match["gap"] == "\t" else " "
        return f"{match['article'] or ''}{cardinal(match['count'])}{gap}{one if singular else many}"


def _any_of(forms: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))


def _apply(rules: Rules, text: str) -> str:
    for pattern, replacement in rules.values():
        text = re.sub(pattern, replacement, text)
    return text


def _sign_name(match: re.Match[str]) -> str:
    """A mathematical or currency sign that the table lacks, or a Greek letter, goes by its name in Unicode."""
    name = unicodedata.name(match[0], "").lower()
    if unicodedata.category(match[0]) in ("Sm", "Sc") or re.fullmatch(r"greek \w+ letter \w+", name):
        return " " + re.sub(r"^greek \w+ letter |^n-ary | sign$| operator$", "", name).replace("lamda", "lambda") + " "
    return match[0]
