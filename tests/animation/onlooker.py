"""What an onlooker can measure in frames, with none of the animator's own geometry. The benchmark uses it too."""

import numpy as np
from numpy.linalg import norm
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from agent.animation.poses import FINGER_ANGLES, STATE, Poser
from agent.body import rig
from agent.body.arm import POSTURE, STANDARD_ARM
from agent.body.proportions import STANDARD
from agent.motion import kinematics
from tests.animation.samples import HANDSHAPES

HANDS = [list(range(rig.ARMS[side].start + 2, rig.ARMS[side].stop)) for side in rig.SIDES]
FEET = [rig.INDEX[side + name] for side in rig.SIDES for name in ("Foot", "FootEnd")]
_PLANNED = Poser(STANDARD)


def depth_in_body(frames, body):
    """(T,): how far the deepest joint of a hand lies inside the posed trunk or head. It is negative when clear."""
    offsets = np.tile(body.offsets, (len(frames.hips), 1, 1))
    places, turns = kinematics.forward(rig.PARENTS, offsets, frames.rotations)
    hands, depth = places[:, HANDS[0] + HANDS[1]], np.full(len(places), -1.0)
    bones = ["hips", "spine", "chest", "head"]
    top = "head" if "neck" in body.missing else "neck"
    heights = [-np.inf, *(body.joints[name][1] for name in ("spine", "chest", top)), np.inf]
    for name, low, high in zip(bones, heights, heights[1:], strict=False):
        matrices = Rotation.from_quat(turns[:, rig.INDEX[name]]).as_matrix()
        at_rest = (hands - places[:, rig.INDEX[name], None]) @ matrices + body.joints[name]
        is_level = (low <= at_rest[..., 1]) & (at_rest[..., 1] < high)
        depth = np.maximum(depth, np.where(is_level, -body.clearance(at_rest), -1).max(1))
    return depth


def gap_between_hands(places):
    """(T,): the least distance from a joint or the middle of a bone of one hand to one of the other."""
    left, right = (
        np.concatenate([places[:, hand], (places[:, hand[1:]] + places[:, rig.PARENTS[hand[1:]]]) / 2], 1)
        for hand in HANDS
    )
    return np.array([cdist(a, b).min() for a, b in zip(left, right, strict=True)])


def foot_slide(places):
    return norm(np.ptp(places[:, FEET], axis=0), axis=-1).max()


def jumps(places):
    """(T - 3,): the most that a joint's step differs from the mean of the steps before and after it."""
    return norm(np.diff(places, 3, axis=0), axis=-1).max(1) / 2


def planned_finger(gesture, side):
    """(waypoints, 2, 3): the index finger's knuckle and tip at each waypoint, with the trunk still."""
    stroke = gesture.strokes[side]
    states = np.zeros((len(stroke), 2, STATE))
    vectors = (rig.as_left(side, [getattr(w, name) for w in stroke]) for name in ("position", "palm", "fingers"))
    states[..., :POSTURE] = STANDARD_ARM.solve(*vectors)[:, None]
    states[..., FINGER_ANGLES] = [[HANDSHAPES[w.handshape or gesture.handshape].angles.ravel()] for w in stroke]
    joints = [rig.INDEX[f"{side}Index{part}"] - rig.ARMS[side].start for part in ("Proximal", "End")]
    return _PLANNED.arm_joints(states)[:, rig.SIDES.index(side), joints]


def misses(animator, gesture, received=0.0):
    """The index finger's worst error over the waypoints: in metres at its tip, and in degrees."""
    metres, degrees = [], []
    for side, stroke in gesture.strokes.items():
        places = animator.frames(received + np.array([w.t for w in stroke])).positions(animator.body)
        made = places[:, [rig.INDEX[f"{side}IndexProximal"], rig.INDEX[f"{side}IndexEnd"]]]
        planned = planned_finger(gesture, side)
        metres.append(norm(made[:, 1] - planned[:, 1], axis=1).max())
        lines = [np.diff(finger, axis=1)[:, 0] for finger in (made, planned)]
        cosines = np.vecdot(*lines) / norm(lines, axis=-1).prod(0)
        degrees.append(np.degrees(np.arccos(cosines.clip(max=1))).max())
    return max(metres), max(degrees)
