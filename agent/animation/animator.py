"""Performs all that the agent publishes, on one body.

The carriage of recorded people moves the legs, trunk and head. The chest also follows the gestures, and the head and
face do what is asked of them. The arms are solved last.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent.animation import reaching
from agent.animation.carriage import CHANNELS, HEAD, TRUNK, WRISTS, shipped_carriage
from agent.animation.face import FACE as FACE
from agent.animation.handshapes import Handshapes
from agent.animation.looking import head_and_face
from agent.animation.poses import FPS, positions
from agent.animation.schedule import ClockedGesture
from agent.animation.script import Script
from agent.animation.standing import Standing
from agent.animation.tracks import Tracks, end_of
from agent.arrays import Array
from agent.body.geometry import lengths
from agent.body.proportions import STANDARD, Body
from agent.messages.gestures import Gesture
from agent.messages.wire import Output

TOPICS = ("performance", "gesture", "cancel", "attend", "cue", "strategy", "reset")  # the messages that `follow` obeys
FRAMES_AHEAD = 30  # are worked out with those that are asked for, since thirty cost little more than one


class Frames(NamedTuple):
    rotations: Array  # (times, joints, 4), each relative to its parent
    hips: Array  # (times, 3): how far the hips are from their place in the T-pose, in metres of gesture space
    face: Array  # (times, FACE)

    def positions(self, body: Body = STANDARD) -> Array:
        """(times, joints, 3): where the joints of `body` are, in gesture space."""
        return positions(self.rotations, body) + self.hips[:, None]


class Animator:
    """Has no clock of its own: `now` and `times` are seconds on the caller's, and `now` never goes back.

    The frames from `now` on depend only on the seed and on the messages and their times, however they are asked for.
    A gesture's movement is worked out when its frames are first needed, so a long performance starts at once.
    """

    def __init__(self, handshapes: Handshapes, body: Body = STANDARD, seed: int = 0) -> None:
        self.body, self._seed = body, seed
        self._script, self._carriage = Script(), shipped_carriage()
        self._tracks, self._standing = Tracks(handshapes, body, self._carriage, seed), Standing(body)
        self._ready: tuple[Array, Frames] | None = None  # the numbers of the frames last worked out, and those frames

    def follow(self, message: Output | None, now: float) -> None:
        """Obeys a published message, or ignores one of no concern. Raises `MessageError` if it is unusable."""
        self._tracks.catch_up(self._script.handovers, now)
        if self._script.follow(message, now):
            self._ready = None

    def play(self, gesture: Gesture, now: float) -> None:
        """Adds one gesture, even one that belongs to a performance."""
        self._tracks.catch_up(self._script.handovers, now)
        self._script.play(gesture, now)
        self._ready = None

    @property
    def end(self) -> float:
        """From this time on, nothing more is said or shown, and the hands have settled."""
        return max([end_of(self._script.handovers[-1]), *(part.end for part in self._script.head_parts)])

    def gestures(self) -> Iterator[ClockedGesture]:
        """The gestures that are under way or still to come."""
        yield from dict.fromkeys(owner for handover in self._script.handovers for owner in handover.owners if owner)

    def prepare(self, time: float) -> None:
        """Works out the frame of `time` now, so that asking for it is quick."""
        self.frames(np.array([time]))

    def frames(self, times: Array) -> Frames:
        """Frames are made `FPS` times a second, and those between are interpolated."""
        earlier, shares = np.divmod(times * FPS, 1)
        needed = np.union1d(earlier, earlier + 1)
        if self._ready is None or not np.isin(needed, self._ready[0]).all():
            numbers = np.union1d(needed, needed[-1] + np.arange(FRAMES_AHEAD))
            self._ready = numbers, self._make(numbers / FPS)
        numbers, made = self._ready
        rows = np.searchsorted(numbers, earlier)
        rotations, hips, face = ((part[rows].T + shares * (part[rows + 1] - part[rows]).T).T for part in made)
        return Frames(np.ascontiguousarray(rotations / lengths(rotations)[..., None]), hips, face)

    def _make(self, times: Array) -> Frames:
        poser, carriage = self._tracks.poser, self._carriage
        states = self._tracks.states(self._script.handovers, times)
        channels = np.zeros((len(times), CHANNELS))
        for manner, weight in self._script.manners.weights(times).items():
            posture = carriage.posture(manner.stance)
            posture[WRISTS] = 0  # a stance places only the hands that wait, which the tracks see to
            channels += weight * (posture + carriage.movement(manner.activity, manner.stance, self._seed, times))
        channels[:, TRUNK] = reaching.trunk(carriage, poser, states, channels)
        channels[:, HEAD], face = head_and_face(self._script, carriage, self._seed, times, channels[:, HEAD], states)
        stand = self._standing.stand(channels)
        rotations = poser.poses(reaching.reach(carriage, poser, states, channels, stand))
        rotations[:, stand.bones] = stand.rotations
        return Frames(rotations, stand.hips, face)
