"""What the reader of a text hands to the planner."""

from typing import Literal

import msgspec
from msgspec.structs import replace

from agent.messages.gestures import Discourse, Referent, Vector

IntentKind = Literal["iconic", "deictic", "beat", "metaphoric", "emblem", "head", "face"]
THING = "thing"  # the name of an iconic intent whose form GNetIc decides from its referent
NOT_HANDS = ("head", "face")
DIRECTION_STRENGTH = 1.0  # a listener needs a direction more than any other gesture
POINT = "point"  # the name of a deictic intent that goes by its direction


class Token(msgspec.Struct, gc=False):
    """One written word, as white space parts them, with its punctuation."""

    text: str
    seconds: float  # how long it takes to say at an ordinary pace
    pause_s: float = 0.0  # the silence after it
    prominence: float = 0.0  # the probability that it is stressed
    still: bool = False  # a tag forbids gestures on it
    spoken: str = ""  # what a voice should say for it, in words and with its punctuation
    end: int = 0  # the offset just past it in its clause's `text`


class Intent(msgspec.Struct, gc=False):
    """Something worth showing. Its stroke lands on the token `word` of its clause, and may be held to `until`."""

    kind: IntentKind
    name: str  # THING, POINT, "beat", a named gesture, or for the head "nod", "shake", "tilt" or "gaze"
    word: int
    until: int | None = None
    strength: float = 0.5  # from 0 to 1: how likely a person is to gesture this. The stronger of two that collide stays
    forced: bool = False  # a tag asked for it
    referent: Referent | None = None
    discourse: Discourse | None = None
    direction: Vector | None = None  # as the speaker sees it: +X is the speaker's left, +Y up and +Z ahead
    reason: str = ""  # one plain sentence for `why`
    first: int | None = None  # the token with which its phrase begins, if that is not `word`

    @property
    def phrase(self) -> range:
        """The tokens from the start of its phrase to its stroke."""
        return range(self.word if self.first is None else self.first, self.word + 1)


class Clause(msgspec.Struct, gc=False):
    """A stretch of text that is planned as a whole. The clauses' `text`s join to the text without its tags.

    After the last word there may be one with no tokens. Its intents, from tags that no word follows, have `word` 0.
    """

    text: str
    tokens: list[Token]
    intents: list[Intent] = []
    opens_sentence: bool = True
    closes_sentence: bool = True

    @property
    def spoken(self) -> str:
        return " ".join([token.spoken for token in self.tokens if token.spoken])

    def split(self, at: int) -> tuple["Clause", "Clause"]:
        """Cuts it before the token `at`. A gesture is not held across the cut."""
        offset = self.tokens[at - 1].end
        head = replace(self, text=self.text[:offset], tokens=self.tokens[:at], intents=[], closes_sentence=False)
        tokens = [replace(token, end=token.end - offset) for token in self.tokens[at:]]
        tail = replace(self, text=self.text[offset:], tokens=tokens, intents=[], opens_sentence=False)
        for intent in self.intents:
            until = intent.until or intent.word
            if intent.word < at:
                head.intents.append(replace(intent, until=min(until, at - 1)))
            else:
                tail.intents.append(replace(intent, word=intent.word - at, until=until - at, first=None))
        return head, tail
