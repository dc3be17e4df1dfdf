"""Cuts a stream of text into clauses, and takes out its tags.

Whether the text is cut at a place depends only on what comes before it, and on the next word at most. That is why the
clauses are the same however the text arrives.
"""

import re
from collections.abc import Callable, Container

import msgspec

from agent.errors import MessageError
from agent.language.cues import Cue
from agent.language.words import INITIALS
from agent.messages.gestures import MAX_TEXT

MAX_TAG = 48  # characters between the brackets
COMMA_WORDS = 4  # fewer words before a comma are a greeting, an aside or an item of a list, and no clause
LONG_WORDS = 16  # from here on, a clause ends before a conjunction
MAX_WORDS = 32

_BRACKETS = re.compile(rf"\[([^\[\]\n]{{1,{MAX_TAG}}})\](?!\()")  # with the parenthesis it is a Markdown link
_OPEN_BRACKET = re.compile(rf"\[[^\[\]\n]{{0,{MAX_TAG}}}\]?\Z")
_END = re.compile(r"\n|[.!?…;:,—][^\w\s]{0,8}+_{0,2}(?=\s)")
_CONJUNCTION = "and|but|then|so|because|which|where|when|while|until|once|if|or"
_TOO_LONG = re.compile(
    rf"(?:\s*+\S++){{{LONG_WORDS},{MAX_WORDS - 1}}}?(?=\s++(?:{_CONJUNCTION})\s)|(?:\s*+\S++){{{MAX_WORDS}}}(?=\s)"
)
_LEADING_MARKS = "\"'([*_\N{LEFT DOUBLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}"


class ClauseText(msgspec.Struct):
    """One clause's text."""

    source: str
    text: str  # without its tags
    tags: list[tuple[int, Cue]]  # each with the index of its word, which is past the last if none follows it
    ends_line: bool  # or the whole text


class Cutter:
    """`abbreviations` end no sentence with their full stop, and `adjectives` no clause with their comma."""

    def __init__(
        self, find_tag: Callable[[str], Cue | None], abbreviations: Container[str], adjectives: Container[str]
    ) -> None:
        self._find_tag = find_tag
        self._abbreviations = abbreviations
        self._adjectives = adjectives
        self._waiting = ""
        self._mid_word = False  # the last piece ended with no white space, since a tag came straight after it

    def feed(self, text: str, more: bool) -> list[ClauseText]:
        source = self._waiting + text
        undecided = _OPEN_BRACKET.search(source, max(0, len(source) - MAX_TAG - 2)) if more else None
        decided = source[: undecided.start() + 1] if undecided else source
        tags = [(tag.span(), cue) for tag in _BRACKETS.finditer(decided) if (cue := self._find_tag(tag[1]))]
        blanked = _blank(decided, [span for span, _ in tags])
        pieces, start, next_tag = [], 0, 0
        while start < len(source):
            end = self._end(blanked, start)
            if end is None and more:
                break
            last = end is None
            end = end or len(source)
            if source[end - 1] != "\n" and source[end : end + 1].isspace():
                end += 1
            first_tag = next_tag
            while next_tag < len(tags) and tags[next_tag][0][0] < end:
                next_tag += 1
            text, placed = _untagged(source, start, end, tags[first_tag:next_tag], self._mid_word)
            pieces.append(ClauseText(source[start:end], text, placed, last or source[end - 1] == "\n"))
            self._mid_word = not source[end - 1].isspace()
            start = end
        if len(source) - start > MAX_TEXT:
            raise MessageError(f"a clause is over the limit of {MAX_TEXT} characters: add spaces", "too_large")
        self._waiting = source[start:]
        return pieces

    def _end(self, text: str, start: int) -> int | None:
        """Where the clause that begins at `start` ends, if that is known yet."""
        end, since = None, start
        for mark in _END.finditer(text, start):
            words = text[since : mark.start()].split()
            if self._ends_clause(mark[0], words, since == start):
                end = mark.end()
                break
            if words:
                since = mark.end()
                if mark.end() - start > 2 * MAX_WORDS and _TOO_LONG.match(text, start, since):
                    break
        too_long = _TOO_LONG.match(text, start, end or len(text))
        return too_long.end() if too_long else end

    def _ends_clause(self, mark: str, words: list[str], first: bool) -> bool:
        """`words` are those since the last mark, and `first` says that the clause has no others."""
        if not words:
            return not first and mark[0] != ","
        last = words[-1].lstrip(_LEADING_MARKS)
        if mark[-1] == "," or mark[0] in ",—":
            return len(words) >= COMMA_WORDS and last.lower() not in self._adjectives
        if mark == ".":
            numbers_an_item = first and len(words) <= 2 and last.isdigit() and not words[0].isalpha()
            return not (numbers_an_item or last.lower() in self._abbreviations or INITIALS.fullmatch(f"{last}."))
        return True


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with spaces in place of its tags, so that every word keeps its place."""
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += text[done:start], " " * (end - start)
        done = end
    return "".join(parts) + text[done:]


def _untagged(
    source: str, start: int, end: int, tags: list[tuple[tuple[int, int], Cue]], mid_word: bool
) -> tuple[str, list[tuple[int, Cue]]]:
    """A tag takes one gap with it, so that none is doubled. Straight before punctuation, it goes with the last word."""
    text, done, placed, words = "", start, [], 0
    for (tag_start, tag_end), cue in tags:
        if before := source[done:tag_start]:
            continues_word = bool(text) and not text[-1].isspace() and not before[0].isspace()
            words += len(before.split()) - continues_word
            text += before
        following = source[tag_end : min(tag_end + 1, end)]
        after_gap = text[-1].isspace() if text else not mid_word
        done = tag_end
        if following and following in ".,!?;:…" and words:
            text = text.rstrip()
            placed.append((words - 1, cue))
            continue
        if after_gap and following == " ":
            done += 1
        elif not after_gap and following.strip() and (following.isalnum() or not text):
            text += " "
        placed.append((words, cue))
    return text + source[done:end], placed
