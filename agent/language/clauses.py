"""Cuts the filtered stream into words and clauses.

Whether the text is cut at a place depends only on what comes before it, and on the next word at most. That is why the
clauses are the same however the text arrives.
"""

import re
from collections.abc import Container, Iterable, Sequence

import msgspec

from agent.errors import MessageError
from agent.language.cues import Cue
from agent.language.markup import Span
from agent.language.words import INITIALS, UNSPACED_STOPS
from agent.messages.gestures import MAX_TEXT

COMMA_WORDS = 4  # fewer words before a comma are a greeting, an aside or an item of a list, and no clause
LONG_WORDS = 16  # from here on, a clause ends before a conjunction
MAX_WORDS = 32
MAX_TAGS = 256  # in an utterance; their gestures then take about five minutes

_PART = re.compile(rf"([^\s{UNSPACED_STOPS}]*[{UNSPACED_STOPS}]?)(\s?)")  # some of a word, and one space
_END = re.compile(r"[.!?…;:,—।؟][^\w\s]{0,8}+_{0,2}\Z")
_LEADING_GROUPS = re.compile(r"[^\w+]*[1-9]\d{0,2}(?:\s\d{3})*")
_THOUSANDS = re.compile(r"\d{3}(?![\d-])")
_NUMBER_GAPS = ("\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "\N{THIN SPACE}")
_CONJUNCTIONS = frozenset("and but then so because which where when while until once if or".split())  # noqa: SIM905
_LEADING_MARKS = "\"'([*_\N{LEFT DOUBLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}"


class ClauseText(msgspec.Struct):
    """One clause's text. Offsets are into `text`."""

    text: str = ""  # without its tags, reasoning and stage directions
    words: list[str] = []  # those that are not in silent markup
    ends: list[int] = []  # the offset just past each word
    tags: list[tuple[int, Cue]] = []  # each goes with the first word that ends after its offset
    ends_line: bool = False  # or the whole text


class Cutter:
    """`abbreviations` end no sentence with their full stop, and `adjectives` no clause with their comma."""

    def __init__(self, abbreviations: Container[str], adjectives: Container[str]) -> None:
        self._abbreviations = abbreviations
        self._adjectives = adjectives
        self._clause = ClauseText()
        self._whole: list[ClauseText] = []
        self._in_word = False
        self._word_start = 0  # the offset of the last word
        self._words_at_mark = 0  # how many words the clause had at its last punctuation
        self._last_shown = ""
        self._after_silence = False  # nothing but white space has come since silent markup
        self._tags: list[Cue] = []  # those that wait for a word
        self._tag_count = 0

    def feed(self, spans: Iterable[Span], more: bool) -> list[ClauseText]:
        for span in spans:
            is_plain = span.source == span.said
            if not is_plain:
                self._add_tags(span.cues)
                self._show(span.shown)
                self._after_silence |= not span.said.strip()
            for part, gap in _PART.findall(span.said):
                if part:
                    self._add_to_word(part, is_plain)
                if gap:
                    self._add_gap(gap, is_plain)
        if not more and (self._clause.text or self._clause.words or self._tags):
            self._end_word()
            self._clause.tags += [(len(self._clause.text), cue) for cue in self._tags]
            self._tags = []
            self._end_clause(ends_line=True)
        whole, self._whole = self._whole, []
        return whole

    def _add_tags(self, cues: Sequence[Cue]) -> None:
        self._tag_count += len(cues)
        if self._tag_count > MAX_TAGS:
            raise MessageError(f"the utterance is over the limit of {MAX_TAGS} tags: split it", "too_large")
        self._tags += cues

    def _show(self, text: str) -> None:
        self._clause.text += text
        self._last_shown = text[-1:] or self._last_shown

    def _add_to_word(self, part: str, is_plain: bool) -> None:
        if self._after_silence:
            self._rejoin(part[0])
        clause = self._clause
        if not self._in_word:
            self._in_word, self._word_start = True, len(clause.text)
            clause.words.append("")
            clause.ends.append(0)
        if self._tags:
            clause.tags += [(len(clause.text) - (not is_plain), cue) for cue in self._tags]
            self._tags = []
        if is_plain:
            self._show(part)
        clause.words[-1] += part
        clause.ends[-1] = len(clause.text)
        if len(clause.words[-1]) > MAX_TEXT:
            raise MessageError(f"a word is over the limit of {MAX_TEXT} characters: add spaces", "too_large")
        if part[-1] in UNSPACED_STOPS:
            self._end_clause(ends_line=False)

    def _rejoin(self, following: str) -> None:
        """Punctuation after silent markup goes with the word before it. A tag parts the words on either side."""
        self._after_silence = False
        if following in ".,!?;:…" and self._clause.words:
            self._in_word = True
            self._clause.text = self._clause.text.rstrip(" ")
        elif self._in_word and self._tags and following.isalnum():
            self._show(" ")
            self._add_gap(" ", is_plain=False)

    def _add_gap(self, gap: str, is_plain: bool) -> None:
        """Silent markup takes the gap after it along, so that none is doubled."""
        if is_plain:
            doubled = self._after_silence and (not self._last_shown or (gap == " " and self._last_shown.isspace()))
            self._show("" if doubled else gap)
        if self._end_word() or (gap == "\n" and self._clause.words):
            self._end_clause(ends_line=gap == "\n")

    def _end_word(self) -> bool:
        """Closes the word, if one is open, and says whether the clause ends with it."""
        if not self._in_word:
            return False
        self._in_word = False
        self._join_thousands()
        words = self._clause.words
        if len(words) > LONG_WORDS and words[-1] in _CONJUNCTIONS:
            self._cut_before_last_word()
            return False
        mark = None if words[-1][-1].isalnum() else _END.search(words[-1], max(len(words[-1]) - 12, 0))
        return (mark is not None and self._mark_ends_clause(mark)) or len(words) >= MAX_WORDS

    def _join_thousands(self) -> None:
        """Makes one word of "21 000", and of any number whose groups are parted by narrow or no-break spaces."""
        clause = self._clause
        words, gap = clause.words, clause.text[self._word_start - 1 : self._word_start]
        if len(words) < 2 or not _THOUSANDS.match(words[-1]) or not _LEADING_GROUPS.fullmatch(words[-2]):
            return
        in_phone_number = len(words) > 2 and words[-3][0] in "+0("
        if gap in _NUMBER_GAPS or (gap == " " and words[-1].startswith("000") and not in_phone_number):
            words[-2:] = [gap.join(words[-2:])]
            del clause.ends[-2]

    def _mark_ends_clause(self, mark: re.Match[str]) -> bool:
        words = self._clause.words
        last = words[-1][: mark.start()].lstrip(_LEADING_MARKS)
        count = len(words) - self._words_at_mark - (not last)
        self._words_at_mark = len(words)
        if mark[0][-1] == "," or mark[0][0] in ",—":
            return count >= COMMA_WORDS and last.lower() not in self._adjectives
        if mark[0] == ".":
            numbers_an_item = count == len(words) <= 2 and last.isdigit() and not words[0].isalpha()
            is_short = last.lower() in self._abbreviations or (last == "No" and count > 1)  # "Symphony No. 5"
            return not (numbers_an_item or is_short or INITIALS.fullmatch(f"{last}."))
        return True

    def _cut_before_last_word(self) -> None:
        clause, start = self._clause, self._word_start
        tags = [(offset - start, cue) for offset, cue in clause.tags if offset >= start]
        following = ClauseText(clause.text[start:], [clause.words.pop()], [clause.ends.pop() - start], tags)
        clause.text = clause.text[:start]
        del clause.tags[len(clause.tags) - len(tags) :]
        self._end_clause(ends_line=False)
        self._clause = following

    def _end_clause(self, ends_line: bool) -> None:
        self._clause.ends_line = ends_line
        self._whole.append(self._clause)
        self._clause, self._in_word, self._words_at_mark = ClauseText(), False, 0
