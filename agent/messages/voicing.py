"""What passes between the floor and the voice: words to say, and their sound."""

import msgspec

from agent.messages.utterances import Viseme, Word

SAMPLE_BYTES = 2


class Phrase(msgspec.Struct):
    """Words for the voice to say."""

    number: int  # its `Sound` repeats this
    words: list[str]  # as they are written
    spoken: list[str]  # what to say for each
    pace: float = 1.0  # a factor on the voice's usual speed


class Sound(msgspec.Struct):
    """A phrase as it was said, with times from its first sample. It has no words if the voice failed."""

    number: int
    rate_hz: int
    samples: bytes = b""  # one channel of little-endian 16-bit integers
    words: list[Word] = []
    mouth: list[Viseme] = []

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_BYTES / self.rate_hz
