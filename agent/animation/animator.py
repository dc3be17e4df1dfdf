"""Performs all that the agent publishes, on one body.

The base motion of recorded people moves the legs, trunk and head. The chest also follows the gestures, and the head and
face do what is asked of them. The arms are solved last.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent.animation import reaching
from agent.animation.base_motion import CHANNELS, HEAD, TRUNK, WRISTS, shipped_base_motion
from agent.animation.face import FACE as FACE
from agent.animation.handshapes import Handshapes
from agent.animation.head_and_face import head_and_face
from agent.animation.instructions import Instructions
from agent.animation.poses import FPS, positions
from agent.animation.schedule import HandStroke, strokes
from agent.animation.standing import Standing
from agent.animation.tracks import Tracks
from agent.arrays import Array
from agent.body.geometry import lengths
from agent.body.proportions import STANDARD, Body
from agent.messages.wire import Output

TOPICS = ("performance", "gesture", "cancel", "attend", "cue", "strategy", "reset")  # the messages that `follow` obeys
FRAMES_AHEAD = 30  # are worked out with those that are asked for, since thirty cost little more than one


class Frames(NamedTuple):
    rotations: Array  # (times, joints, 4), each relative to its parent
    hips: Array  # (times, 3): how far the hips are from their place in the T-pose, in metres of gesture space
    face: Array  # (times, FACE)

    def positions(self, body: Body = STANDARD) -> Array:
        """Returns the (times, joints, 3) places of the joints of `body`, in gesture space."""
        return positions(self.rotations, body.offsets) + self.hips[:, None]


class Animator:
    """Has no clock of its own: `now` and `times` are seconds on the caller's, and `now` never goes back.

    The frames from `now` on depend only on the seed and on the messages and their times, however they are asked for.
    A gesture's movement is worked out when its frames are first needed, so a long performance starts at once.
    """

    def __init__(self, handshapes: Handshapes, body: Body = STANDARD, seed: int = 0) -> None:
        self.body = body
        self._instructions = Instructions(seed)
        self._base_motion = shipped_base_motion()
        self._tracks = Tracks(handshapes, body)
        self._standing = Standing(body)
        self._ready: tuple[Array, Frames] | None = None  # the numbers of the frames last worked out, and those frames

    def follow(self, message: Output | None, now: float) -> None:
        """Obeys a published message, or ignores one of no concern. Raises `MessageError` if it is unusable."""
        self._tracks.catch_up(self._instructions.handovers, now)
        if self._instructions.follow(message, now):
            self._ready = None

    @property
    def end(self) -> float:
        """From this time on, nothing more is said or shown, and the hands have settled."""
        ends = [sequence.end for sequence in self._instructions.sequences]
        return max([self._instructions.handovers[-1].end, *ends])

    def strokes(self) -> Iterator[HandStroke]:
        """Yields the strokes that are under way or still to come."""
        return strokes(self._instructions.handovers)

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
        poser, base_motion, instructions = self._tracks.poser, self._base_motion, self._instructions
        states = self._tracks.states(instructions.handovers, times)
        channels = np.zeros((len(times), CHANNELS))
        for activity, weight in instructions.activities.weights(times).items():
            posture = base_motion.posture(activity.stance)
            posture[WRISTS] = 0  # a stance places only the hands that wait, and the tracks do that
            channels += weight * (posture + base_motion.movement(activity, times - activity.began))
        channels[:, TRUNK] = reaching.trunk(base_motion, poser, states, channels)
        channels[:, HEAD], face = head_and_face(instructions, base_motion, times, channels[:, HEAD], states)
        standing = self._standing.pose(channels)
        rotations = poser.poses(reaching.reach(base_motion, poser, states, channels, standing))
        rotations[:, standing.bones] = standing.rotations
        return Frames(rotations, standing.hips, face)
