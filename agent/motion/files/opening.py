"""The reference pose that many files open with, and the way out of it. Neither is movement."""

import math
from dataclasses import dataclass

from agent.arrays import Array
from agent.motion.rigs.calibration import RigMotion
from agent.motion.rigs.head import SYMMETRIC_DEG
from agent.motion.rigs.mapping import Anatomy
from agent.motion.rigs.rig import Pose
from agent.motion.skeleton import LEFT_SHOULDER, RIGHT_SHOULDER
from agent.motion.vectors import dot, minus, unit

T_POSE_DEG = 22  # every arm bone is this near the line of the shoulders
CUT_DEG = 40  # arms that turn this far in one frame were cut, not eased
EASING_DEG_PER_S = 15
EASED_OUT = 0.15  # of the fastest step: the easing is over
MAX_EASING_S = 2
MIRRORED = "the body is a mirror image (its knees and elbows bend backwards): reflected it"


@dataclass(slots=True, kw_only=True)
class FileMotion(RigMotion):
    """One person's movement in a file."""

    opening: Array  # the rows before `rows`, where a person really stood in a T-pose


def frames_text(count: int) -> str:
    return f"{count} frame{'' if count == 1 else 's'}"


def t_pose_warning(held: int) -> str:
    return f"the person starts in a T-pose, which is no movement: {frames_text(held)} will not be sensed"


class Opening:
    """Takes a file's frames in turn, and says when the movement has begun. It never needs a later frame."""

    def __init__(self, body: Anatomy, frame_s: float) -> None:
        self.t_pose: Pose | None = None
        self.measured = False  # a person held the pose; otherwise the exporter made it
        self._body, self._frame_s = body, frame_s
        self._frames_shown = 0
        self._held: list[float] = []  # the arms' angles in the last frame of the pose
        self._away_deg = 0.0  # their mean change since
        self._fastest_deg = 0.0  # its largest growth in one frame
        self._easing_s = 0.0

    def is_over(self, pose: Pose, at_rest: bool) -> bool:
        """Takes the next frame, and says whether the movement has begun. `at_rest` marks the rig's zero pose."""
        angles = self._angles(pose)
        spread = max(angles) < T_POSE_DEG
        self._frames_shown += 1
        if self._frames_shown == 2 and spread and not at_rest and angles != self._held:
            self.measured = math.dist(self._held[:2], self._held[2:]) > SYMMETRIC_DEG
        if spread:
            self.t_pose = self.t_pose or pose
        if (spread or at_rest) and not self._easing_s:
            self._held = angles
            return False
        if not self._held:
            return True
        return self._has_eased_out(angles)

    def _has_eased_out(self, angles: list[float]) -> bool:
        away_deg = sum(abs(now - held) for now, held in zip(angles, self._held, strict=True)) / len(angles)
        step_deg = away_deg - self._away_deg
        self._away_deg = away_deg
        self._fastest_deg = max(self._fastest_deg, step_deg)
        if step_deg > CUT_DEG and not self._easing_s:
            return True
        self._easing_s += self._frame_s
        slowed = step_deg < max(EASING_DEG_PER_S * self._frame_s, EASED_OUT * self._fastest_deg)
        return slowed or self._easing_s > MAX_EASING_S

    def _angles(self, pose: Pose) -> list[float]:
        """Returns the angle between each of the four arm bones and the way out along the shoulders."""
        places = [pose.places[joint] for joint in self._body.joints]
        cosines = [
            dot(unit(minus(places[start], places[other])), unit(minus(places[slot + 1], places[slot])))
            for start, other in ((LEFT_SHOULDER, RIGHT_SHOULDER), (RIGHT_SHOULDER, LEFT_SHOULDER))
            for slot in (start, start + 1)
        ]
        return [math.degrees(math.acos(max(-1, min(cosine, 1)))) for cosine in cosines]
