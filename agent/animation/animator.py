"""Performs the gestures and performances that the agent publishes, on one body."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agent.animation import head, lips, schedule
from agent.animation.face import FACE as FACE
from agent.animation.face import VISEMES
from agent.animation.handshapes import Handshapes
from agent.animation.poses import STATE, WATCHED, positions
from agent.animation.schedule import ClockedGesture
from agent.animation.strokes import hands_in_use, is_repeat, read_strokes
from agent.animation.tracks import Track, TrackMaker, end_of
from agent.arrays import Array
from agent.body.arm import WRIST
from agent.body.geometry import smoothstep
from agent.body.proportions import STANDARD, Body
from agent.errors import MessageError
from agent.messages.gestures import Cancelled, Gesture
from agent.messages.utterances import HeadMove, Performance, Viseme, Word
from agent.messages.wire import Id, Output

TOPICS = ("performance", "gesture", "cancel", "attend", "cue", "strategy", "reset")  # the messages that `follow` obeys
LIPS_STOP_S, HEAD_STOP_S = 0.08, 0.3
MAX_SPEECHES = 1024


class Frames(NamedTuple):
    rotations: Array  # (times, joints, 4), each relative to its parent
    hips: Array  # (times, 3): how far the hips are from their place in the T-pose, in metres of gesture space
    face: Array  # (times, FACE)

    def positions(self, body: Body = STANDARD) -> Array:
        """(times, joints, 3): where the joints of `body` are, in gesture space."""
        return positions(self.rotations, body) + self.hips[:, None]


@dataclass
class _Talk:
    """A performance, for the head and lips."""

    performance: Performance
    received: float
    start: float
    end: float
    cancelled: float = math.inf

    def going_on(self, times: Array, stop_s: float) -> Array:
        """(T, 1): 1 until it is cancelled, and 0 from `stop_s` later."""
        return 1 - smoothstep((times - self.cancelled) / stop_s)[:, None]


class Animator:
    """Has no clock of its own: `now` and `times` are seconds on the caller's, and `now` never goes back.

    A gesture's movement is worked out when its frames are first asked for, so a long performance starts at once.
    """

    def __init__(self, handshapes: Handshapes, body: Body = STANDARD, seed: int = 0) -> None:
        self.body, self._seed = body, seed
        self._maker = TrackMaker(handshapes, body)
        self._turns = [schedule.AT_REST]
        self._tracks = [self._maker.rest]  # of the first turns
        self._speeches: list[_Talk] = []

    def follow(self, message: Output | None, now: float) -> None:
        """Obey a published `performance`, `gesture` or `cancel`. Raises `MessageError` if it is unusable."""
        if isinstance(message, Performance):
            self.perform(message, now)
        elif isinstance(message, Gesture) and not is_repeat(message):
            self.play(message, now)
        elif isinstance(message, Cancelled):
            self.cancel(message.id, now)

    def play(self, gesture: Gesture, now: float) -> None:
        """Add one gesture. It takes its hands over from any other gesture when it is time to prepare."""
        if read_strokes(gesture):
            self._revise(now, [ClockedGesture.of(gesture, now)])

    def perform(self, performance: Performance, now: float) -> None:
        for move in performance.head:
            head.check(move)
        speeches = [speech for speech in self._speeches if speech.end > now]
        if len(speeches) >= MAX_SPEECHES:
            raise MessageError(f"over {MAX_SPEECHES} performances are waiting", "too_large")
        self._revise(
            now, [ClockedGesture.of(gesture, now) for gesture in performance.gestures if hands_in_use(gesture)]
        )
        parts: list[Word | Viseme | HeadMove] = [*performance.words, *performance.mouth, *performance.head]
        if parts:
            start, end = min(part.start for part in parts), max(part.end for part in parts)
            speeches.append(_Talk(performance, now, now + start - lips.BLEND_S, now + end + head.SHIFT_S))
        self._speeches = speeches

    def cancel(self, id: Id, now: float) -> None:
        """Stop the utterance or gesture that `id` names, whether it is playing or still to come."""
        self._revise(now, [], lambda cue: id in (cue.gesture.id, cue.gesture.utterance))
        for speech in self._speeches:
            if speech.performance.id == id:
                speech.cancelled = min(speech.cancelled, now)
                speech.end = min(speech.end, now + HEAD_STOP_S)

    @property
    def end(self) -> float:
        """From this time on, it is at rest."""
        return max([end_of(self._turns[-1]), *(speech.end for speech in self._speeches)])

    def gestures(self) -> Iterator[ClockedGesture]:
        """The gestures that are under way or still to come."""
        yield from dict.fromkeys(cue for turn in self._turns for cue in turn.owners if cue)

    cues = gestures

    def prepare(self, time: float) -> None:
        """Work out the movement up to `time` now, so that asking for its frames is quick."""
        self._track(schedule.current(self._turns, time))

    def poses(self, times: Array) -> Array:
        """(times, joints, 4) local rotations."""
        return self.frames(times).rotations

    def frames(self, times: Array) -> Frames:
        states, face = self._states(times), np.zeros((len(times), len(FACE)))
        angles, sight, attention = np.zeros((len(times), 3)), np.zeros((len(times), 2)), np.zeros((len(times), 1))
        first, last = float(times.min()), float(times.max())
        for speech in (speech for speech in self._speeches if speech.start <= last and speech.end >= first):
            elapsed, mouth = times - speech.received, face[:, VISEMES.index("aa") : len(VISEMES)]
            mouth += speech.going_on(times, LIPS_STOP_S) * lips.lip_weights(speech.performance, elapsed)
            mouth /= mouth.sum(1, keepdims=True).clip(min=1)
            moved, going_on = head.moved(speech.performance.head, elapsed), speech.going_on(times, HEAD_STOP_S)
            angles += going_on * moved.angles
            sight += going_on * moved.sight
            attention += going_on * moved.attention[:, None]
        glance = head.glance(states[..., WRIST], states[..., WATCHED]) * (1 - attention.clip(max=1))
        angles[:, :2] += head.HEAD_SHARE * glance
        angles = angles.clip(-head.MAX_HEAD, head.MAX_HEAD)
        face[:, FACE.index("eyesLeft") :] = (sight + glance - angles[:, :2]).clip(-head.MAX_EYES, head.MAX_EYES)
        face[:, 0] = 1 - face[:, : len(VISEMES)].sum(1)
        return Frames(self._maker.poser.poses(states, angles), np.zeros((len(times), 3)), face)

    def _revise(
        self, now: float, added: list[ClockedGesture], is_cancelled: Callable[[ClockedGesture], bool] = lambda _: False
    ) -> None:
        playing = schedule.current(self._turns, now)
        later = schedule.revise(self._turns[playing:], now, added, is_cancelled)
        self._turns, self._tracks = [self._turns[playing], *later], [self._track(playing)]

    def _states(self, times: Array) -> Array:
        states = np.empty((len(times), 2, STATE))
        turns = np.array([schedule.current(self._turns, time) for time in times.tolist()])
        for turn in set(turns.tolist()):
            states[turns == turn] = self._track(turn).at(times[turns == turn])
        return states

    def _track(self, turn: int) -> Track:
        while len(self._tracks) <= turn:
            self._tracks.append(self._maker.track(self._turns[len(self._tracks)], self._tracks[-1]))
        return self._tracks[turn]
