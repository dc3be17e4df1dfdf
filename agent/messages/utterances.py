"""Text for the agent to say, and the timed performance that it becomes."""

from typing import Annotated, Literal, TypeVar

import msgspec

from agent.messages.gestures import MAX_TEXT, Gesture, Vector, later
from agent.messages.wire import Id, Input, Integer, Name, Output, Strict

MAX_SECONDS = 3600

Seconds = Annotated[float, msgspec.Meta(ge=0, le=MAX_SECONDS)]
MouthShape = Literal["aa", "ih", "ou", "ee", "oh", "closed", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR"]


class Word(msgspec.Struct, gc=False):
    """When one word is said."""

    word: str
    start: Seconds
    end: Seconds


class TimedText(msgspec.Struct, omit_defaults=True, gc=False):
    """When a synthesiser says a word, a character or a sentence. Times that are left out are filled in."""

    word: str
    start: float | None = None
    end: float | None = None


class Viseme(Strict):
    """One shape of the lips. The vowels have their names in VRM, and the consonants those of Oculus's visemes."""

    shape: MouthShape
    start: Seconds
    end: Seconds


class Utterance(Input, tag="utterance", kw_only=True):
    """Asks for the performance of a text. With `more`, the next utterance with this `id` continues the text."""

    id: Id | None = None
    speaker: Name | None = None
    subject: Name | None = None
    conversation: Name | None = None
    text: Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]
    words: Annotated[list[TimedText], msgspec.Meta(max_length=MAX_TEXT)] | None = None
    mouth: Annotated[list[Viseme], msgspec.Meta(max_length=2 * MAX_TEXT)] | None = None
    more: bool | None = False
    queue: bool | None = False  # wait for the utterances before it, where it would otherwise interrupt them
    perspective: Literal["speaker", "listener"] | None = "speaker"
    mode: Literal["map", "sample"] | None = "map"
    seed: Integer | None = None
    stance: Name | None = None
    preview: bool | None = False


class HeadMove(msgspec.Struct, kw_only=True, gc=False):
    """A gaze looks along `direction` from `start` to `end`, and then at the listener again."""

    kind: Literal["nod", "shake", "tilt", "gaze"]
    word: int | None  # null for a tag that comes with no word
    start: float
    end: float
    amount: float = 1.0  # a factor on the usual size; a tilt to the right is negative
    direction: Vector | None = None


class FaceMove(msgspec.Struct, kw_only=True, gc=False):
    """What the face shows of the words from `start` to `end`."""

    kind: Literal["smile", "frown", "question", "stress"]
    word: int | None
    start: float
    end: float
    amount: float = 1.0  # from 0 to 1


Span = TypeVar("Span", Word, Viseme, HeadMove, FaceMove)


def shifted_spans(spans: list[Span], seconds: float) -> list[Span]:
    replace = msgspec.structs.replace
    return [replace(span, start=later(span.start, seconds), end=later(span.end, seconds)) for span in spans]


class Performance(Output, tag="performance", kw_only=True):
    """All its times are seconds from when it is received. Of streamed text, it holds the clauses that became whole."""

    id: Id | None = None
    speaker: str = "average"
    subject: str | None = None
    conversation: str | None = None
    stance: str = "neutral"
    text: str
    spoken: str = ""  # what a voice should say, in words
    duration: float
    more: bool = False  # the utterance goes on in a later performance
    words: list[Word]
    gestures: list[Gesture]
    head: list[HeadMove]
    face: list[FaceMove] = msgspec.field(default_factory=list)
    mouth: list[Viseme] = msgspec.field(default_factory=list)  # if the utterance or the voice gave them

    def shifted(self, seconds: float) -> "Performance":
        """Makes all its times so much later. Words that are past take no time, and all else that is past goes."""
        if not seconds:
            return self
        return msgspec.structs.replace(
            self,
            duration=later(self.duration, seconds),
            words=shifted_spans(self.words, seconds),
            gestures=[g.shifted(seconds) for g in self.gestures if g.timing and g.timing.stroke_start + seconds > 0],
            head=[move for move in shifted_spans(self.head, seconds) if move.end],
            face=[move for move in shifted_spans(self.face, seconds) if move.end],
            mouth=[shape for shape in shifted_spans(self.mouth, seconds) if shape.end],
        )

    def joined(self, following: "Performance") -> "Performance":
        """Appends the next piece of its utterance, whose times count from the same moment."""
        replace = msgspec.structs.replace

        def moved(word: int | None) -> int | None:
            return None if word is None else len(self.words) + word

        return replace(
            following,
            text=self.text + following.text,
            spoken=" ".join(filter(None, [self.spoken.strip(), following.spoken.strip()])),
            duration=max(self.duration, following.duration),
            words=self.words + following.words,
            gestures=self.gestures + [replace(gesture, word=moved(gesture.word)) for gesture in following.gestures],
            head=self.head + [replace(move, word=moved(move.word)) for move in following.head],
            face=self.face + [replace(move, word=moved(move.word)) for move in following.face],
            mouth=self.mouth + following.mouth,
        )


class Finished(Output, tag="finished", kw_only=True):
    """An utterance is over. `heard` is its text up to the last word that was said."""

    id: Id
    interrupted: bool
    heard: str


class Speech(Output, tag="speech", kw_only=True):
    """A piece of the voice's sound, to be played `start` seconds after it is received."""

    id: Id | None = None
    start: float
    rate_hz: int
    samples: bytes  # one channel of little-endian 16-bit integers; base64 in JSON
