"""One channel's features to segments and their profile."""

import numpy as np

from agent.sensing.features import Floats
from agent.sensing.model import Channel
from agent.sensing.profile import Profile
from agent.sensing.viterbi import Decoder, Span


class Segmenter:
    """Gives each closed segment with whether it is salient."""

    def __init__(self, channel: Channel) -> None:
        self.profile = Profile(channel.background)
        self._decoder = Decoder(channel.patterns)
        self._shortest = len(channel.patterns.stay)

    def push(self, features: Floats) -> list[tuple[Span, bool]]:
        return [(span, self.profile.add(self._decoder.frames(span))) for span in self._decoder.spans(features)]

    def finish(self) -> list[tuple[Span, bool]]:
        """The motion has broken off. A stub too short to be a pattern is dropped."""
        spans = [span for span in self._decoder.finish() if span.end - span.start >= self._shortest]
        return [(span, self.profile.add(self._decoder.frames(span))) for span in spans]


def joint_profile(hands: Segmenter, head: Segmenter) -> Floats:
    """What the SVM sees."""
    return np.concatenate((hands.profile.vectors, head.profile.vectors), axis=None)
