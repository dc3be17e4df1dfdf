"""Which of the standard arm's limits a planned stroke would break."""

import numpy as np

from agent.body.arm import LIMB_RADIUS_M, STANDARD_ARM
from agent.body.geometry import lengths, units
from agent.body.proportions import STANDARD, Limits
from agent.body.rig import as_left

LIMIT_NAMES = [name.replace("_", " ") for name in Limits.__struct_fields__]
SWIVELS = np.radians(np.arange(-48.0, 121.0, 3.0))


def strain(side, position, palm, fingers):
    """The limits that a stroke waypoint breaks wherever the elbow goes. Empty if the standard body can make it.

    Takes one waypoint, or (N, 3) arrays for a whole stroke, which costs little more.
    """
    wrist, palm, fingers = (as_left(side, v).reshape(-1, 3) for v in (position, palm, fingers))
    excess = STANDARD_ARM.try_swivels(wrist[:, None], SWIVELS, palm[:, None], fingers[:, None]).excess
    least = excess[np.arange(len(excess)), excess.sum(-1).argmin(-1)]
    broken = dict(zip([*LIMIT_NAMES, "elbow in the body"], least.max(0) > 1e-9, strict=True))
    distance, (nearest, furthest) = lengths(wrist - STANDARD_ARM.shoulder), STANDARD_ARM.reach_m
    broken["elbow flexion"] = distance.min() < nearest
    broken["reach"] = distance.max() > furthest
    tip = wrist + STANDARD.hand_m * units(fingers)
    broken["hand in the body"] = STANDARD.clearance(wrist).min() < LIMB_RADIUS_M or STANDARD.clearance(tip).min() < 0
    return [name for name, is_broken in broken.items() if is_broken]
