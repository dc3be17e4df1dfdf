"""What a person says for written words: times, dates, sums, units, signs, formulas and abbreviations.

A clause's words are joined by tabs and rewritten by one rule after another. Every rule keeps the tabs, so that each
written word still has its own spoken words at the end.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from agent.errors import UserError
from agent.language import numbers
from agent.language.numbers import NUMBER, cardinal, digits, ordinal
from agent.language.tables import Classes, layers

KINDS = ("sign", "abbreviation", "title", "unit", "suffix", "currency", "coin", "magnitude")

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(_MONTHS)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_AM_PM = r"\t?[AaPp]\.?[Mm]\b"
_CALENDAR = rf"(?:{_MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
_HAS_DIGITS = re.compile(r"[\d¼-¾⅐-⅞]")
_HAS_SIGNS = re.compile(r"[^A-Za-z\d\t,'?!;:.-]|[\w:][.:][\w-]|(?<!\w)-|-(?!\w)")
_UNSAID = r"""[^\w\t '".,;:!?()\-\u0300-\u036f\u0900-\u0e7f]|_|(?<!\w)-|-(?!\w)"""
_ROMAN = re.compile(r"L?X{0,3}(?:IX|IV|V?I{0,3})")


def _rules(*rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> list[Rule]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


def _address(match: re.Match[str]) -> str:
    """Of a site, a mailbox or a file."""
    return match[0].replace(".", " dot ").replace("/", " slash ").replace("_", " underscore ").replace("www", "W W W")


def _formula(match: re.Match[str]) -> str:
    """Between the marks of LaTeX, every hyphen is a minus."""
    return (match[1] or match[2]).replace("-", "\N{MINUS SIGN}")


def _phone(match: re.Match[str]) -> str:
    """Digit by digit, with a breath between the groups."""
    if sum(map(str.isdigit, match[0])) < 7:
        return match[0]
    return re.sub(r"\(?(\d+)\)?[-.]?", lambda group: f" {digits(group[1])},", match[0]).rstrip(",")


def _date(year: str, month: str, day: str) -> str:
    return f"{_MONTHS[int(month) - 1]} {ordinal(day)}, {numbers.unexplained(year)}"


def _slashed_date(match: re.Match[str]) -> str:
    """Where either number could be the month, both are said as they stand."""
    first, second, year = match[1], match[3], match[4]
    if (int(first) > 12) == (int(second) > 12):
        return f"{int(first)}, {int(second)}, {year}"
    return _date(year, *sorted((first, second), key=int))


def _dash(match: re.Match[str]) -> str:
    """Between two numbers it is a range, unless the words after them show a sum."""
    is_sum = re.match(r"[^a-z]*(?:=|\t(?:is|equals|makes|leaves)\t\W?\d)", match.string[match.end() :])
    asked = re.search(r"(?i:what(?:'s|\tis))\t[\d.]+\t?\Z", match.string[: match.start()])
    return f"{match[1]} {'minus' if is_sum or asked else 'to'} {match[2]}"


_SIGN_RULES = _rules(
    ("[\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}]", "'"),
    (r"^(?:[-+*>•|#\N{EN DASH}]+\t)+", lambda marks: "\t" * marks[0].count("\t")),  # a list item, quotation or heading
    (r"(?<![\w.+-])(?:[\w+-]+[.@])*[\w+-]*[a-z\d]\.[a-z]{2,}\b(?:/[\w/-]*\w)?", _address),
    (r"\$\$?(?=\S)([^$]*[^\s$])\$\$?(?!\d)|\\[(\[](.*?)\\[)\]]", _formula),
    (r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2"),
    (r"\^\{?\\circ\}?", "°"),
    (r"\\sqrt\{([^{}]*)\}", r"√\1"),
    (r"\\[dt]?frac\{((?:[^{}]|\{[^{}]*\})*)\}\{", r" \1 over "),
    (r"\\(?:text|math\w\w|left|right|boxed|quad)\b|\\(?![A-Za-z])", ""),
    (r"(?<![a-z]{2})(?<![ckm]m)(?:\^\{?2\}?(?!\d)|²(?![⁰¹²³⁴-⁹]))", "²"),
    (r"\^\{?3\}?(?!\d)", "³"),
    (r"\^\{?|(?<=\w)\*\*(?=\d)", " to the power of "),
    (r"(?![²³](?![⁰¹²³⁴-⁹]))[⁻⁰¹²³⁴-⁹ⁿ]+", lambda power: " to the power of " + unicodedata.normalize("NFKC", power[0])),
    (r"[₀-₉]+", lambda index: f" {unicodedata.normalize('NFKC', index[0])} "),
    (r"(?<=\b[A-G])[#♯]", " sharp"),
    (r"#(?=\d)", "number "),
    (r"(?<![^\t(])\*(?=\t)|(?<=[\w)])\*(?=[\w(])", "\N{MULTIPLICATION SIGN}"),
    (r"~(?=\W?\d)", "about "),
    (r"[-=]+>", "→"),
    (r"(?<=[²³])-|(?<![\w-])-(?=[a-z]\b)(?=.*=)|(?<==\t)-|(?<=[\d\W][b-z])-(?=\d|[a-z]\b)(?=.*=)", "\N{MINUS SIGN}"),
    (r"<(\w+)>", r"\1"),  # the name of a key
    (r"(?<=[a-z]{2}\t)>(?=\t[A-Z])", "then"),  # a path through menus
    (
        r"(\b[b-z\d]\t|[²³)]\t)[-\N{EN DASH}](?=\t\d*[b-z]\b)"
        r"|((?<!')\b\d*[b-z]\t|[²³]\t)-(?=\t\d)",
        r"\1\2 minus ",
    ),
)
_TIME_RULES = _rules(
    (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", lambda date: _date(*date.groups())),
    (rf"\b({_DAY})([/.-])({_DAY})\2(\d{{4}})\b", _slashed_date),
    (r"(?:\+\d{1,3}[\t-]?|\b1-)?(?:\(\d{3}\)\t?|\b\d{3}[-.])\d{3}[-.]\d{4}\b|\b\d{3}-\d\d(?!00)\d\d\b", _phone),
    (r"(?:\+|\(?\b0)\d+\)?(?:[\t-]\(?\d{1,8}\)?){1,5}(?![\w:])|\b\d+(?:-\d+){2,}\b", _phone),
    (
        r"(?i)\b((?:call|dial|ring|phone|text|code|pin|extension|zip)(?:\tis|\ton|:)?\t)(\d{3,})\b(?![.,]\d)",
        lambda code: code[1] + digits(code[2]),
    ),
    (
        r"(?:(?<=\d)|(?<=\d[%°])|(?<=\t[ap]m)|(?<=\d[a-z])|(?<=\d[a-z]{2})|(?<=\.m\.))"
        r"(\t?)[-\N{EN DASH}](\1)(?=[$€£¥]?\d)",
        _dash,
    ),
    (r"(?<![\w)%°])[-\N{EN DASH}](?=[$€£¥]?\.?\d)", " minus "),
    (r"\b(\d\d?):([0-5]\d):([0-5]\d)\b", lambda time: "{} h {} min {} sec".format(*map(int, time.groups()))),
    (
        r"(?<![\d.,$€£])(?P<hours>2[0-4]|[01]?\d)"
        rf"(?:(?::|\.(?=\d\d{_AM_PM}))(?P<minutes>[0-5]\d)(?!\d)|(?={_AM_PM}))"
        r"(?:(?P<gap>\t?)(?P<half>[AaPp])(?:\.[Mm]\.(?!\Z)|\.?[Mm]\b))?",
        lambda time: re.sub(
            " (?=.-M)", time["gap"] or " ", numbers.clock(time["hours"], time["minutes"], time["half"])
        ),
    ),
    (r"(?<=\d):(?=\d)", " to "),
    (rf"\b({_MONTH})\t({_DAY})\b(?![.,]\d)", lambda date: f"{date[1]}\t{ordinal(date[2])}"),
    (
        rf"(\b[Tt]he\t)?\b({_DAY})(?:st|nd|rd|th)?\t(?=(?:{_MONTH})\b)",
        lambda date: f"{date[1] or 'the '}{ordinal(date[2])} of\t",
    ),
    (r"'?\b(\d\d\d0|[2-9]0)'?s\b", lambda decade: numbers.decade(decade[1])),
    (r"\b(\d{1,15})(?:st|nd|rd|th)\b", lambda rank: ordinal(rank[1])),
    (r"(?<=\d)['\N{PRIME}](\t?)(\d\d?)[\"\N{DOUBLE PRIME}]?", r" foot \1\2"),
    (r"(?<=\d)(\t?)x(\1)(?=\d)", "\\1\N{MULTIPLICATION SIGN}\\2"),
    (r"[¼-¾⅐-⅞]", lambda part: " " + unicodedata.normalize("NFKC", part[0]).replace("\N{FRACTION SLASH}", "/")),
    (r"(?<=\d)([\t ])(?=[1-7]/[2-8]\b)", r"\1and "),
    (r"(?<![\d./])(\d{1,9})/(\d{1,9})(?![\d/]|\.\d)", lambda part: numbers.fraction(part[1], part[2])),
    (r"\b(and )one(?= (?:half|quarter|third)\b)", r"\1a"),
    (r"(?<=\d)x(?=\t[a-z]{3})", " times"),
    (r"\d+(?:\.\d+){2,}", lambda version: version[0].replace(".", " point ")),
)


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
        currency, magnitude, unit, sign = (
            "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
            for table in (names["currency"], names["magnitude"], self._units, names["sign"])
        )
        article = r"(?P<article>\b[Aa]n?\t)?"
        self._number_rules = _TIME_RULES + _rules(
            (rf"(?<![^\t(])({currency})\t({NUMBER})(?!\w|\t(?:{magnitude})\b)", r"\2\t\1"),  # "USD 50" as "50 USD"
            (
                rf"{article}(?<![A-Za-z])(?P<unit>{currency})(?P<count>{NUMBER})"
                rf"(?:(?P<gap>\t?)(?P<magnitude>{magnitude})\b)?",
                self._price,
            ),
            (rf"{article}(?<![\w.])(?P<count>{NUMBER})(?P<gap>[\t -]?)(?P<unit>{unit})(?![\w']|-\d)", self._quantity),
            (NUMBER, lambda number: f" {numbers.unexplained(number[0])} "),
            (r"(?<= )-(?=\w)|(?<=\w)-(?= )", " "),
        )
        self._last_rules = _rules(
            (rf"/(?=\t?(?:{'|'.join(classes['per'])})\b)", " per "),
            (rf"(?<=per )(?:{unit})\b", lambda short: self._units[short[0]][0]),
            (r"(?<![a-z]{2})\t/\t|(?<=\b[a-z])/(?=[a-z]\b|\s)", lambda over: over[0].replace("/", " divided by ")),
            (r"(?<=\w)\t?/\t?(?!or\b)(?=\w)", lambda choice: choice[0].replace("/", " or ")),
            (rf"(?:{sign})(?<![a-z])|(?:{sign})(?![a-z])", lambda found: f" {names['sign'][found[0]][0]} "),
            (rf"({_CALENDAR}\t?)[-\N{{EN DASH}}](?=\t?{_CALENDAR})", r"\1 to "),
            (r"[—\N{EN DASH}|]|(?<![^\t])--?(?![^\t])|(?<=\w)--(?=\w)", ", "),
            ("…", "..."),
            (r"[^\x00-\x7f]", _sign_name),
            (_UNSAID, " "),
            (" +", " "),
            (r"(?<![^\t(]) | (?![^\t,;:.!?)])", ""),
        )

    def spell(self, words: list[str]) -> list[str]:
        """What is said for each word, with its punctuation. For an emoji or a list's bullet, that has no letters."""
        text = "\t".join(self._expanded(words))
        has_signs = _HAS_SIGNS.search(text)
        if has_signs:
            text = _apply(_SIGN_RULES, text)
        if has_digits := _HAS_DIGITS.search(text):
            text = _apply(self._number_rules, text)
        if has_signs or has_digits:
            text = _apply(self._last_rules, text)
        return text.split("\t")

    def _expanded(self, words: list[str]) -> list[str]:
        """With abbreviations and Roman numerals written out. A unit after a number waits for that number's rule."""
        expanded = words.copy()
        for i, word in enumerate(words):
            core = word.rstrip(",;:!?)").lstrip("(")
            if core in self._short_forms:
                shorts = [core]
            elif core.isalpha() and not core.isupper():
                continue
            else:
                shorts = re.split(r"[-\N{EN DASH}']", core.removesuffix("."))
            for short in filter(None, shorts) if not word[:1].isdigit() else ():
                previous, following = words[i - 1] if i else "", "".join(words[i + 1 : i + 2])
                ends_sentence = short[-1] == "." and word[-1] == "." and self._opens_sentence(following)
                expanded[i] = (
                    expanded[i].replace(short, self._long_form(short, previous, following)) + "." * ends_sentence
                )
        return expanded

    def _opens_sentence(self, word: str) -> bool:
        return not word or (word[0].isupper() and word.lower() in self._is["sentence_opener"])

    def _long_form(self, short: str, previous: str, following: str) -> str:
        names = self._names
        if short not in self._short_forms:
            return self._numeral(short, previous) if _ROMAN.fullmatch(short) else short
        if short in names["unit"]:
            is_part = re.fullmatch(r"\d+/\d+|[¼-¾⅐-⅞]", previous)
            return short if previous[-1:].isdecimal() and not is_part else names["unit"][short][not is_part]
        name_follows = following[:1].isupper() and not self._opens_sentence(following)
        ends_name = previous[:1].isupper() or previous[:1].isdigit()  # "Elm Dr."
        if short in names["title"] and (name_follows or not ends_name or short not in names["abbreviation"]):
            return names["title"][short][0]
        return names["abbreviation"][short][0]

    def _numeral(self, numeral: str, previous: str) -> str:
        """ "Chapter IV" and "Henry VIII", but not "an IV" or "Malcolm X"."""
        if previous.lower() in self._is["numbered"] and (numeral != "I" or previous[0].isupper()):
            return cardinal(numbers.roman(numeral))
        if previous.lower() in self._is["monarch"] and (len(numeral) > 1 or numeral == "V"):
            return f"the {ordinal(numbers.roman(numeral))}"
        return numeral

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


def _apply(rules: list[Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def _sign_name(match: re.Match[str]) -> str:
    """A mathematical or currency sign that the table lacks, or a Greek letter, goes by its name in Unicode."""
    name = unicodedata.name(match[0], "").lower()
    if unicodedata.category(match[0]) in ("Sm", "Sc") or re.fullmatch(r"greek \w+ letter \w+", name):
        return " " + re.sub(r"^greek \w+ letter |^n-ary | sign$| operator$", "", name).replace("lamda", "lambda") + " "
    return match[0]
