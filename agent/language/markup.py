"""Finds what is silent in a stream of text: reasoning, markup, code, a link's address, tags and stage directions.

Text is held back only while it could still become one of those, and each has a limit on its length. So the result is
the same however the stream is cut, and takes linear time.
"""

import html
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from agent.language.cues import Cue
from agent.language.stage import StageDirections

CONTEXT = 24  # characters before a stage direction that help to tell it from emphasis

_SILENT_ELEMENTS = (
    "think|thinking|thought|thoughts|reasoning|reflection|analysis|scratchpad|inner_monologue|"
    "tool_call|tool_response|function_calls?|script|style|head|pre|code"
)
_LINE_ELEMENTS = re.compile(r"br|p|s|think|div|li|ul|ol|tr|h[1-6]|hr|blockquote")
_EMPHASIS_ELEMENTS = ("emphasis", "em", "strong", "b", "i")
_ATTRIBUTES = (
    r"""(?:\s+[\w:.-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*+(?:\s+(?:open|controls|checked|disabled))?"""
)
_FOLLOWING = r"(?=(?P<following>[ \t]{0,4}.?))"

_OPENER = re.compile(r"[<\[\](*_`~&\x1b]")
# Markup, by the first alternative that matches.
_MARKUP = re.compile(
    rf"<(?P<element>(?i:{_SILENT_ELEMENTS})){_ATTRIBUTES}\s*>"
    r"|(?P<block>\[THINK\]|<!--|<\|channel\|>analysis|<\|begin_of_thought\|>|```|~~~)"
    r"|(?P<special><\|(?:channel|start|im_start)\|>[a-z]{0,12}|<\|\w{1,32}\|>|<[?!][^<>\n]{1,200}>"
    r"|\x1b\[[\d;]{0,20}[A-Za-z])"  # a terminal's colour
    rf"""|<sub\s+alias=["'](?P<alias>[^"'<>]*)["']\s*>[^<>\n]*</sub>"""
    rf"|<(?P<closes>/?)(?P<name>[a-z][\w:-]*|[A-Z]\d?|BR|DIV){_ATTRIBUTES}\s*/?>"
    r"|(?P<entity>&#?\w{2,8};)"
    r"|<(?P<link>https?://[^\s<>]+)>"
    r"|`(?P<code>[^`\n]{1,200})`"
    r"|(?P<unsaid>\]\((?:[^\s()]|\([^\s()]*\))*+(?: \"[^\"\n]*\")?\)|~~[^~\n]{1,200}~~)"  # an address; struck out
    rf"|(?P<aside>\[[^\[\]\n]{{1,80}}\](?!\()|\([^()\n]{{1,80}}\)|(?P<mark>\*\*?|_)[^\W_][^*_\n]{{0,119}}(?P=mark)){_FOLLOWING}",
    re.DOTALL,
)
# The beginnings of markup, up to the end of the text so far.
_UNDECIDED = re.compile(
    r"(?:</?(?:[A-Za-z][\w:-]*(?:\s+[\w:.-]*\s*(?:=[^<>]*)?)?/?)?|<[?!|][^<>\n]*"
    r"|<\|(?:channel|start|im_start)\|>[a-z]{0,11}|<sub\s[^<>]*>[^<>\n]*(?:</?[sub]{0,3})?"
    r"|\x1b(?:\[[\d;]{0,20})?|&#?\w{0,8}|``?|~(?:~(?:[^~\n]{1,200}~?)?)?|<https?:[^\s<>]*|`[^`\n]{1,200}"
    r"|\](?:\((?:[^\s()]|\([^\s()]*\)?)*+(?: (?:\"[^\"\n]*\"?)?)?)?"
    r"|(?:\[[^\[\]\n]{0,80}\]?|\([^()\n]{0,80}\)?|(?:\*\*?|_)(?:[^\W_][^*_\n]{0,119}(?:\*\*?|_)?)?)[ \t]{0,4})\Z"
)
MAX_MARKUP = 1024  # characters, but a block may have any length
_BLOCK_ENDS = {
    "[THINK]": "[/THINK]",
    "<!--": "-->",
    "<|channel|>analysis": "<|end|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "```": "```",
    "~~~": "~~~",
}
_FOOTNOTE = re.compile(r"\[(?:\^?\d\d?|[ x])\]")  # or the box of a task
_VARIABLE = re.compile(r"\b\w\Z")  # as in "x[1]"
_NAME = re.compile(r"[\w.+#-]+(?:\(\))?")  # inline code that a person would say, such as `Enter` or `main.py`


class Span(NamedTuple):
    """A stretch of the stream: as it was written, as it stays in the performance's text, and as it is read out."""

    source: str
    shown: str
    said: str
    cues: Sequence[Cue] = ()


class MarkupFilter:
    """Filters the text of one utterance."""

    def __init__(self, find_tag: Callable[[str], Cue | None], stage: StageDirections) -> None:
        self._find_tag = find_tag
        self._stage = stage
        self._waiting = ""
        self._said = ""  # the end of what has been passed on to be said
        self._block_end = ""  # what closes the silent block that the stream is in

    def feed(self, piece: str, more: bool) -> list[Span]:
        """The spans that are certain by now. Without `more`, all the rest."""
        text, done, spans = self._waiting + piece, 0, []
        while done < len(text):
            span = self._rest_of_block(text, done, more) if self._block_end else self._next_span(text, done, more)
            if span is None:
                break
            spans.append(span)
            done += len(span.source)
            self._said = (self._said + span.said[-CONTEXT:])[-CONTEXT:]
        self._waiting = text[done:]
        return spans

    def _rest_of_block(self, text: str, start: int, more: bool) -> Span | None:
        """Code stays in the text, for clients that show it. Reasoning does not."""
        is_code = self._block_end in ("```", "~~~")
        if found := re.compile(re.escape(self._block_end), re.IGNORECASE).search(text, start):
            end, self._block_end = found.end(), ""
        else:
            end = len(text) - len(self._block_end) if more else len(text)
        source = text[start : max(start, end)]
        return Span(source, source if is_code else "", "") if source else None

    def _next_span(self, text: str, start: int, more: bool) -> Span | None:
        opener = _OPENER.search(text, start)
        end = opener.start() if opener else len(text)
        if end == start and text[start] in "*_" and self._said[-1:].isalnum():  # within a word, or closing one
            end += 1
        elif end == start:
            limit = start + MAX_MARKUP
            if more and len(text) < limit and _UNDECIDED.match(text, start):
                return None
            if (markup := _MARKUP.match(text, start, limit)) and (span := self._interpret(markup)):
                return span
            end += 1
        return Span(text[start:end], text[start:end], text[start:end])

    def _interpret(self, markup: re.Match[str]) -> Span | None:
        """The span for a match, or None if it is ordinary text after all."""
        source = markup[0]
        if markup["element"] or markup["block"]:
            self._block_end = _BLOCK_ENDS.get(source) or f"</{markup['element']}>"
            return Span(source, source if source[0] in "`~" else "", "")
        if markup["aside"]:
            return self._aside(source, markup["following"])
        if markup["name"]:
            return self._element(source, markup["name"].lower(), bool(markup["closes"]))
        if markup["code"]:
            return Span(source, source, markup["code"] if _NAME.fullmatch(markup["code"]) else "")
        if markup["unsaid"]:
            return Span(source, source, "")
        said = html.unescape(markup["entity"] or markup["alias"] or markup["link"] or "")
        return Span(source, said, said)

    def _aside(self, source: str, following: str) -> Span | None:
        """Text between brackets, parentheses or the marks of emphasis."""
        if source[0] == "[" and (tag := self._find_tag(source[1:-1])):
            return Span(source, "", "", [tag])
        if _FOOTNOTE.fullmatch(source) and not _VARIABLE.search(self._said):
            return Span(source, source, "")
        cues = self._stage.find(source, self._said, following)
        return None if cues is None else Span(source, "", "", cues)

    def _element(self, source: str, name: str, closes: bool) -> Span:
        """An SSML or HTML tag, or one such as `<laugh>`."""
        if _LINE_ELEMENTS.fullmatch(name):
            gap = "\n" if self._said.strip() and self._said[-1] != "\n" else ""
            return Span(source, gap, gap)
        if name in ("break", "td", "th"):
            return Span(source, " " * bool(self._said[-1:].strip()), " ")
        if closes:
            return Span(source, "", "")
        return Span(source, "", "*") if name in _EMPHASIS_ELEMENTS else Span(source, "", "", self._stage.acted(name))
