"""When each token of a text is said: estimated, or matched to the times that a synthesiser gave."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

import msgspec

from agent.errors import MessageError
from agent.language.intents import Token
from agent.language.words import LETTER_S, WORD_S
from agent.messages.utterances import MAX_SECONDS, TimedText, Word

LOOKAHEAD = 24  # tokens or words that may differ in a row before the two agree again; a long number is a dozen words
DIGIT_S = 0.4  # "347" is "three hundred and forty-seven"
SLACK_S = 0.1  # times may be this far out of order, as those of forced aligners are
WRONG_UNIT = 50  # words that take this many times as long as usual were not timed in seconds
MAX_SILENCE_S = 30  # before the first word, if that has no end
SLOWEST = 1.5  # a word with no end takes at most this many times as long as usual, and the rest is a pause
PAUSE_S = 0.25  # after punctuation, in a sentence that was timed as a whole

_NOT_SPOKEN = re.compile(r"[\W_]+")
PUNCTUATION = tuple(",;:.!?")
_IN_SECONDS = "give seconds from the start of the utterance's sound, not milliseconds or ticks"


class TokenTime(msgspec.Struct, gc=False):
    """A token's time in seconds, and the index of its word in the performance."""

    start: float
    end: float
    word: int | None


def estimate(tokens: Sequence[Token], start: float, first_word: int = 0) -> list[TokenTime]:
    spans = []
    for word, token in enumerate(tokens, first_word):
        spans.append(TokenTime(start, start + token.seconds, word))
        start += token.seconds + token.pause_s
    return spans


def letters(text: str) -> str:
    return _NOT_SPOKEN.sub("", text).casefold()


class GivenTimes:
    """A synthesiser's times for one utterance. They arrive in any pieces, and are taken a clause at a time.

    Characters are joined into words, sentences are split into words, and times that are missing are filled in.
    """

    def __init__(self) -> None:
        self.by_character = True  # until an entry is longer
        self._waiting: list[TimedText] = []  # words that no clause has taken
        self._characters: list[TimedText] = []  # of a word that may go on
        self._has_spaces = False
        self._latest: TimedText | None = None  # the last entry that had a start
        self._slow_lead = 0  # how many more entries were impossibly slow than were not
        self._taken_until = 0.0

    def check(self, entries: Sequence[TimedText]) -> tuple[list[TimedText], int]:
        """Refuses times that cannot be right, and changes nothing. Its result is for `add`."""
        latest, slow_lead, ordered = self._latest, self._slow_lead, []
        for i, entry in enumerate(entries):
            start, end = _given(entry.start, i), _given(entry.end, i)
            if start is not None and end is not None and end < start - SLACK_S:
                raise MessageError(f"`words[{i}]` ends before it starts: give `start` and `end`, not a duration")
            if start is not None and latest and latest.start is not None:
                if start < latest.start - SLACK_S:
                    fix = "in every piece, count from the start of the utterance's sound"
                    fix = fix if latest is self._latest else "list the words as they are said"
                    raise MessageError(f"`words[{i}]` starts before the word before it: {fix}")
                start = max(start, latest.start)
                if latest.end is None:
                    slow_lead += _slow_vote(latest.word, start - latest.start)
            elif start is not None and end is None and start > MAX_SILENCE_S:  # nothing else can show its unit
                raise MessageError(f"`words[{i}]` comes after {start:g} s of silence: {_IN_SECONDS}")
            if start is not None and end is not None:
                end = max(start, end)
                slow_lead += _slow_vote(entry.word, end - start)
            ordered.append(TimedText(entry.word, start, end))
            latest = latest if start is None else ordered[-1]
        if slow_lead > 0:
            raise MessageError(f"the times in `words` are far too slow for speech: {_IN_SECONDS}")
        if latest is None and len(entries) > 2:
            raise MessageError(f"no entry of `words` has a `start`: {_IN_SECONDS}")
        return ordered, slow_lead

    def add(self, checked: tuple[list[TimedText], int], more: bool) -> None:
        entries, self._slow_lead = checked
        self._latest = next((entry for entry in reversed(entries) if entry.start is not None), self._latest)
        self.by_character = self.by_character and all(len(entry.word) <= 1 for entry in entries)
        for i, entry in enumerate(entries, 1):
            if not self.by_character:
                self._end_word()
                self._waiting += _split(entry, entries[i].start if i < len(entries) else None)
            elif entry.word.isspace():
                self._has_spaces = True
                self._end_word()
            else:
                self._characters.append(entry)
        if not more:
            self._end_word()

    def take(
        self, tokens: Sequence[Token], following: Sequence[Token], first_word: int, more: bool
    ) -> tuple[list[Word], list[TokenTime]] | None:
        """Gives a clause's words and its tokens' spans, or None while `more` of its times are to come.

        Without `more`, the spans go as far as the times do. `following` are the next tokens, as far as they are known.
        """
        if (steps := _align([*tokens, *following], len(tokens), self._waiting, more)) is None:
            return None
        words = self.take_words(sum(word_count for _, word_count in steps))
        spans: list[TokenTime] = []
        j = 0
        for token_count, word_count in steps:
            group = tokens[len(spans) : len(spans) + token_count]
            if word_count:
                spans += _share(group, words[j : j + word_count], first_word + j)
            elif j < len(words):  # tokens that were not said
                spans += [TokenTime(words[j].start, words[j].start, first_word + j)] * token_count
            else:
                spans += [
                    TokenTime(self._taken_until, self._taken_until, first_word + j - 1 if j else None)
                ] * token_count
            j += word_count
        # The spans keep the end that was filled in, so that they do not depend on whether the next word has come.
        if words and self._waiting and (next_start := self._waiting[0].start) is not None:
            words[-1].end = min(words[-1].end, max(next_start, words[-1].start))
        return words, spans

    def take_words(self, count: int | None = None) -> list[Word]:
        """Gives the next words, or all that are left, with their missing times filled in."""
        entries = self._waiting[:count]
        del self._waiting[:count]
        words = []
        for i, entry in enumerate(entries):
            start = self._taken_until if entry.start is None else entry.start
            end = _missing_end(entries[i : i + LOOKAHEAD], start) if entry.end is None else max(entry.end, start)
            words.append(Word(entry.word, start, end))
            self._taken_until = end
        return words

    def _end_word(self) -> None:
        characters, self._characters = self._characters, []
        if characters and self._has_spaces:
            word = "".join(character.word for character in characters)
            characters = [TimedText(word, characters[0].start, characters[-1].end)]
        self._waiting += characters


def _given(time: float | None, index: int) -> float | None:
    if time is None or math.isnan(time):
        return None
    if not -SLACK_S <= time <= MAX_SECONDS:
        raise MessageError(f"`words[{index}]` has the time {time:g}, outside 0 to {MAX_SECONDS}: {_IN_SECONDS}")
    return max(time, 0.0)


def _usual_s(text: str) -> float:
    said = letters(text)
    return WORD_S + sum(DIGIT_S if letter.isdigit() else LETTER_S for letter in said) if said else 0.0


def _slow_vote(text: str, seconds: float) -> int:
    """Gives 1 if nobody takes so long to say the text, -1 if someone might, and 0 for what is not said."""
    usual_s = _usual_s(text)
    return 0 if not usual_s else 1 if seconds > WRONG_UNIT * usual_s else -1


def _split(entry: TimedText, next_start: float | None) -> list[TimedText]:
    """Splits a sentence into words, each with its usual part of the time. Two fused words stay as they are."""
    words = entry.word.split()
    if len(words) < (2 if entry.word.rstrip().endswith(PUNCTUATION) else 3):
        return [entry]
    if (start := entry.start) is None:
        return [TimedText(word) for word in words]
    if next_start is not None and next_start < start + SLACK_S:  # its own words follow it, as in Polly's speech marks
        return []
    lengths = [length for word in words for length in (_usual_s(word), PAUSE_S * word.endswith(PUNCTUATION))]
    edges = list(accumulate(lengths[:-1], initial=0.0))
    usual_s = edges[-1] or 1.0
    if entry.end is not None:
        pace = (entry.end - start) / usual_s
    else:
        pace = 1.0 if next_start is None else min((next_start - start) / (usual_s + PAUSE_S), SLOWEST)
    times = [start + pace * edge for edge in edges]
    return [TimedText(*timed) for timed in zip(words, times[::2], times[1::2], strict=True)]


def _missing_end(entries: Sequence[TimedText], start: float) -> float:
    """The first of the entries ends when it has had its usual part of the time until the next known start."""
    own_s = all_s = _usual_s(entries[0].word)
    for entry in entries[1:]:
        if entry.start is not None:
            return start + own_s * min(max(entry.start - start, 0) / (all_s or 1.0), SLOWEST)
        all_s += _usual_s(entry.word)
    return start + own_s


def _align(tokens: Sequence[Token], count: int, words: Sequence[TimedText], more: bool) -> list[tuple[int, int]] | None:
    """Gives how many tokens and words go together at each step, for `count` tokens, or None if it is not yet clear.

    The two are walked together. Where they differ, the tokens up to the next agreement go with the words up to it.
    """
    steps: list[tuple[int, int]] = []
    i = j = 0
    while i < count:
        ahead, said = tokens[i : i + LOOKAHEAD], words[j : j + LOOKAHEAD]
        if not letters(ahead[0].spoken or ahead[0].text):
            step = 1, int(bool(said) and not letters(said[0].word))
        elif not said:
            return None if more else steps
        elif agreed := _next_agreement(ahead, said):
            step = agreed
        elif more and len(said) < LOOKAHEAD:
            return None
        else:
            step = 1, 1 if more else max(round(len(said) / len(ahead)), 1)
        if step[0] > count - i:  # the two agree only in the next clause
            step = count - i, round(step[1] * (count - i) / step[0])
        steps.append(step)
        i, j = i + step[0], j + step[1]
    return steps


def _next_agreement(tokens: Sequence[Token], words: Sequence[TimedText]) -> tuple[int, int] | None:
    """Gives how many tokens and words go together. A token agrees with a word as it is written or spoken."""
    if not (first := letters(words[0].word)):
        return 0, 1
    if first == letters(tokens[0].text):
        return 1, 1
    said = [letters(word.word) for word in words]
    forms = [letters(token.text) for token in tokens], [letters(token.spoken) for token in tokens]
    fused = {"".join(form[:count]): count for form in forms for count in (4, 3, 2, 1) if count <= len(tokens)}
    for count, joined in enumerate(accumulate(said), 1):  # "onthe" for "on the", or "well known" for "well-known"
        if joined in fused:
            return fused[joined], count
    first_said = {word: j for j, word in reversed(list(enumerate(said))) if word}
    agreements = [(i, first_said[word]) for i, word in enumerate(forms[0]) if word in first_said]
    return min(agreements, key=sum, default=None)


def _share(tokens: Sequence[Token], words: Sequence[Word], first_word: int) -> list[TokenTime]:
    """Each token takes its usual part of the words' time."""
    start, end = words[0].start, words[-1].end
    if len(tokens) == 1:
        return [TokenTime(start, end, first_word)]
    total = sum(token.seconds for token in tokens) or 1.0
    edges = [start + (end - start) * done / total for done in accumulate((t.seconds for t in tokens), initial=0.0)]
    return [
        TokenTime(
            begin, finish, first_word + max(i for i, word in enumerate(words) if word.start <= max(begin, start) + 1e-6)
        )
        for begin, finish in pairwise(edges)
    ]
