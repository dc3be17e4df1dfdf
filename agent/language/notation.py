"""Rules that rewrite addresses, formulas, dates, times and phone numbers as they are said.

They work on a clause's words, joined by tabs. Every rule keeps the tabs, so that each written word still has its own
spoken words at the end.
"""

import re
import unicodedata
from collections.abc import Callable

from agent.language import numbers
from agent.language.numbers import digits, ordinal

Rules = dict[str, tuple[str, str | Callable[[re.Match[str]], str]]]  # named patterns and replacements, in order

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(_MONTHS)
_SHORT_MONTHS = {month[:3]: month for month in _MONTHS}
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_DAYS = rf"{_DAY}(?:st|nd|rd|th)?(?:[-\N{{EN DASH}}]{_DAY}(?:st|nd|rd|th)?)?"
_AM_PM = r"\t?[AaPp]\.?[Mm]\b"
_EXTENT = r"\t?(?:\N{MULTIPLICATION SIGN}|(?:wide|tall|high|thick|long|deep)\b)"
CALENDAR = rf"(?:{_MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"


def _address(match: re.Match[str]) -> str:
    """Says the address of a site, a mailbox or a file."""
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


def _plurals(match: re.Match[str]) -> str:
    return re.sub(r"'?(\d+)'?s", lambda number: numbers.plural(number[1]), match[0])


def _inches(match: re.Match[str]) -> str:
    """The mark after a number closes a quotation if one is open."""
    is_quoted = re.search(r'(?<![\w.,!?])["“][^"”]*\Z', match.string[: match.start()])
    return match[0] if is_quoted else "\N{DOUBLE PRIME}"


def _days(days: str) -> str:
    """One day of a month, or a range of them."""
    return " to ".join(map(ordinal, re.findall(r"\d+", days)))


SIGN_RULES: Rules = {
    "apostrophe": ("[\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}]", "'"),
    "hyphen of another width": (r"[\u2010-\u2012\ufe63\uff0d]", "-"),
    "space within a number": (r"(?<=\d)\s(?<!\t)(?=\d{3})", ","),
    "mark of a list item, quotation or heading": (
        r"^(?:[-+*>•|#\N{EN DASH}]+\t)+",
        lambda marks: "\t" * marks[0].count("\t"),
    ),
    "emoticon": (r"(?<![^\t])(?:[:;]-?[()DP]|<3(?=\Z)|\^_*\^|:[a-z_]{3,}:)(?![^\t.])", ""),
    "heart": (r"(?<=\bI\t)<3\b", "love"),
    "tick in a table": (r"(?<=\|\t)[✓✔✅]\W?(?=\t\|)", "yes"),
    "cross in a table": (r"(?<=\|\t)[✗✘❌](?=\t\|)", "no"),
    "stars": ("([★⭐]{2,5})☆*|(★)☆+", lambda stars: f"{len(stars[1] or stars[2])} out of 5 stars"),
    "address": (r"(?<![\w.+-])(?:[\w+-]+[.@])*[\w+-]*[a-z\d]\.[a-z]{2,}\b(?:/[\w/-]*\w)?", _address),
    "formula": (r"\$\$?(?=\S)([^$]*[^\s$])\$\$?(?!\d)|\\[(\[](.*?)\\[)\]]", _formula),
    "fraction in LaTeX": (r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2"),
    "degree in LaTeX": (r"\^\{?\\circ\}?", "°"),
    "root in LaTeX": (r"\\sqrt\{([^{}]*)\}", r"√\1"),
    "quotient in LaTeX": (r"\\[dt]?frac\{((?:[^{}]|\{[^{}]*\})*)\}\{", r" \1 over "),
    "layout in LaTeX": (r"\\(?:text|math\w\w|left|right|boxed|quad)\b|\\(?![A-Za-z])", ""),
    "square": (r"\^\{?2\}?(?!\.?\d)", "²"),
    "cube": (r"\^\{?3\}?(?!\d)", "³"),
    "power": (r"\^\{?|(?<=\w)\*\*(?=\d)", " to the power of "),
    "raised digits": (
        r"(?![²³](?![⁰¹²³⁴-⁹]))[⁻⁰¹²³⁴-⁹ⁿ]+",
        lambda power: " to the power of " + unicodedata.normalize("NFKC", power[0]),
    ),
    "lowered digits": (r"[₀-₉]+", lambda index: f" {unicodedata.normalize('NFKC', index[0])} "),
    "sharp": (r"(?<=\b[A-G])[#♯]", " sharp"),
    "grade or blood type": (r"\b(AB|[A-DO])-(?![\w-])", r"\1 minus"),
    "number sign": (r"#(?=[A-Z-]*\d)", "number "),
    "absolute value": (r"\|(-?\w{1,3})\|", r" the absolute value of \1 "),
    "function": (r"\b([fgh]|sin|cos|tan|log|ln)\((-?\w{1,3})\)", r"\1 of \2"),
    "product": (r"(?<![^\t(])\*(?=\t)|(?<=[\w)])\*(?=[\w(])", "\N{MULTIPLICATION SIGN}"),
    "approximation": (r"~(?=\W?\d)|(?<=[a-z]{3}\t)≈(?=\d)", "about "),
    "arrow": (r"[-=]+>", "→"),
    "minus in an equation": (
        r"(?<=[²³])-|(?<![\w-])-(?=[a-z]\b)(?=.*=)|(?<==\t)-|(?<=[\d\W][b-z])-(?=\d|[a-z]\b)(?=.*=)",
        "\N{MINUS SIGN}",
    ),
    "name of a key": (r"<(\w+)>", r"\1"),
    "path through menus": (r"(?<=[a-z]{2}\t)>(?=\t[A-Z])", "then"),
    "minus beside a variable": (
        r"((?<!')\b[a-z]\t|[\d²³)]\t)[-\N{EN DASH}](?=\t(?:\d*[b-z]\b|\(-?\d*[b-z\d]\b))"
        r"|((?<!')\b\d*[b-z]\t|[²³]\t)-(?=\t\d)",
        r"\1\2 minus ",
    ),
}
DIGIT_RULES: Rules = {
    "No. before a number": (r"\bNo\.(?=\t\d)", "number"),
    "month in three letters": (
        r"\b(?:Jan|Mar|Jun|Jul)(?=\t\d)|(?<=\d\t)(?:Jan|Mar|Jun|Jul)\b",
        lambda short: _SHORT_MONTHS[short[0]],
    ),
    "power of ten": (r"(?<=\d)e(?=-?\d{1,3}\b)", " times ten to the power of "),
    "ISO date": (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", lambda date: _date(*date.groups())),
    "date with slashes": (rf"\b({_DAY})([/.-])({_DAY})\2(\d{{4}})\b", _slashed_date),
    "date with no year": (rf"\b((?:[Oo]n|until|[Dd]ue)\t{_DAY})/({_DAY})\b(?!\tof)", r"\1 \2"),
    "month and day": (rf"\b({_MONTH})\t({_DAYS})\b(?![.,:]\d)", lambda date: f"{date[1]}\t{_days(date[2])}"),
    "day and month": (
        rf"(\b[Tt]he\t)?\b({_DAYS})\t(?=(?:{_MONTH})\b)",
        lambda date: f"{date[1] or 'the '}{_days(date[2])} of\t",
    ),
    "price with a decimal comma": (
        r"(?<=€)[\d.]+,\d\d\b|(?<![\d.])[\d.]+,\d\d(?=\t?€)",
        lambda price: price[0].replace(".", "").replace(",", "."),
    ),
    "phone number with letters": (r"\b1-(?=8\d\d-[A-Z])", "1, "),
    "code with letters": (
        r"(?<=[A-Z])(?:\d{0,3}-)?\d{4,}\b|(?<=number )\d{4,}\b|\b911\b",
        lambda code: f" {digits(code[0])}",
    ),
    "North American phone number": (
        r"(?:\+\d{1,3}[\t-]?|\b1-)?(?:\(\d{3}\)\t?|\b\d{3}[-.])\d{3}[-.]\d{4}\b|\b\d{3}-\d\d(?!00)\d\d\b",
        _phone,
    ),
    "other phone number": (r"(?:\+|\(?\b0)\d+\)?(?:[\t-]\(?\d{1,8}\)?){1,5}(?![\w:])|\b\d+(?:-\d+){2,}\b", _phone),
    "number to dial, or code": (
        r"(?i)\b((?:call|dial|ring|phone|text|code|pin|extension|zip)(?:\tis|\ton|:)?\t)(\d{3,})\b(?![.,]\d)",
        lambda code: code[1] + digits(code[2]),
    ),
    "reference number": (
        r"(?i)\b((?:order|booking|reference|ref|ticket|account|invoice|id|ending(?:\tin|\twith)?)"
        r"(?:\tnumber)?(?:\tis|:)?\t)(?!20\d\d\b)(\d{4,}(?:-\d+)*)\b(?<!00)(?![.,]\d|\t[a-z]{3,}s\b)",
        lambda code: code[1] + digits(code[2]),
    ),
    "pension plan": (r"\b(40[13])\(?([kb])\b\)?", lambda plan: f"four oh {digits(plan[1][2])} {plan[2].upper()}"),
    "aperture": (r"\bf/(?=\d)", "f "),
    "range or difference": (
        r"(?:(?<=\d)|(?<=\d[%°])|(?<=\t[ap]m)|(?<=\d[a-z])|(?<=\d[a-z]{2})|(?<=\.m\.))"
        r"(\t?)[-\N{EN DASH}](\1)(?=\N{MINUS SIGN}?[$€£¥]?\d)",
        _dash,
    ),
    "negative number": (r"(?<![\w)%°])[-\N{EN DASH}](?=[$€£¥]?\.?\d)", " minus "),
    "duration": (
        r"\b(\d\d?):([0-5]\d):([0-5]\d)\b",
        lambda time: "{} h {} min {} sec".format(*map(int, time.groups())),
    ),
    "minutes after hours": (r"(?<=\dh)(\t?)(\d\d?)m\b", r"\1 \2min"),
    "time of day": (
        r"(?<![\d.,$€£])(?P<hours>2[0-4]|[01]?\d)"
        rf"(?:(?::|\.(?=\d\d{_AM_PM}))(?P<minutes>[0-5]\d)(?!\d)|(?={_AM_PM}))"
        r"(?:(?P<gap>\t?)(?P<half>[AaPp])(?:\.[Mm]\.(?!\Z)|\.?[Mm]\b))?",
        lambda time: re.sub(
            " (?=.-M)", time["gap"] or " ", numbers.clock(time["hours"], time["minutes"], time["half"])
        ),
    ),
    "ratio": (r"(?<=\d):(?=\d)", " to "),
    "count that looks like a year": (
        r"\b((?:are|has|have|had|about|over|than|with|only)\t\d)(\d{3}\t(?:[a-z]{3,}s|people))\b",
        r"\1,\2",
    ),
    "oven temperature": (r"\b([1-4]\d[05])([CF])\b", r"\1°\2"),
    "pence": (r"\b(\d\d?)p\b", r"\1 pence"),
    "decades and ages": (
        r"(?:(?i:\b(?:the|his|her|their|my|your|our|early|late|mid|low|high|upper)[\t-]|\b(?:under|over)-)|[A-Z]-?"
        r"|(?='|\b\d\d\d0|\b[78]0s|\b\d+'s))(?<!\d)'?\d{1,4}'?s\b(?:(?:-|\t(?:and|or|to)\t)'?\d{1,4}'?s\b)*",
        _plurals,
    ),
    "rank": (r"\b(\d{1,15})(?:st|nd|rd|th)\b", lambda rank: ordinal(rank[1])),
    "feet and inches": (r"(?<=\d)['\N{PRIME}](\t?)(\d\d?)[\"\N{DOUBLE PRIME}]?", r" foot \1\2"),
    "dimensions": (r"(?<=[\d\"])(\t?)x(\1)(?=\d)", "\\1\N{MULTIPLICATION SIGN}\\2"),
    "inches": (rf"(?<=\d)[\"”]|(?<=\d)in\b(?={_EXTENT})", _inches),
    "inches in two letters": (rf"(?<=\d\t)in\b\.?(?={_EXTENT})", "inches"),
    "feet": (rf"(?<=\d)'(?={_EXTENT})", " ft"),
    "fraction in one character": (
        r"[¼-¾⅐-⅞]",
        lambda part: " " + unicodedata.normalize("NFKC", part[0]).replace("\N{FRACTION SLASH}", "/"),
    ),
    "whole number and fraction": (r"(?<=\d)([\t ])(?=[1-7]/[2-8]\b)", r"\1and "),
    "rating": (r"(?<=\.\d)/(?=(?:5|10)\b)", " out of "),
    "fraction": (r"(?<![\d./])(\d{1,9})/(\d{1,9})(?![\d/]|\.\d)", lambda part: numbers.fraction(part[1], part[2])),
    "and a half": (r"\b(and )one(?= (?:half|quarter|third)\b)", r"\1a"),
    "multiple": (r"(?<=\d)x(?=[\t/][a-z]{3})", " times"),
    "version": (r"\d+(?:\.\d+){2,}", lambda version: version[0].replace(".", " point ")),
}
