"""What a person at the rig needs to know about someone's motion: its rate, its mapping, and what is wrong."""

from collections.abc import Iterator

import numpy as np

from agent.arrays import Array
from agent.motion.kinematics import rotate
from agent.motion.rigs.calibration import Calibration, facing, nearest_axis
from agent.motion.rigs.mapping import Body
from agent.motion.skeleton import HEAD, HIPS, JOINTS, LEFT_SHOULDER, NECK, RIGHT_SHOULDER, ROTATION, TIME, positions

ARMS = {"left": (LEFT_SHOULDER, RIGHT_SHOULDER), "right": (RIGHT_SHOULDER, LEFT_SHOULDER)}
STILL_M = 2e-5  # no living person holds a joint this still
LEAST_RATE_HZ = 15
NOISY_M = 0.008
GAP_S = 0.25


def describe(rows: Array, arrivals: Array | None, calibration: Calibration | None) -> list[str]:
    """`arrivals` is when each live frame came, and `calibration` how its rig was read."""
    with np.errstate(all="ignore"):  # senders' numbers may be huge or infinite
        return list(_facts(rows, arrivals, calibration))


def problems(rows: Array, arrivals: Array | None) -> list[str]:
    if len(rows) < 2:
        return ["too short to sense: record at least a few seconds"]
    with np.errstate(all="ignore"):
        return [*_timing(rows[:, TIME], arrivals), *_tracking(positions(rows)), *_geometry(rows)]


def _facts(rows: Array, arrivals: Array | None, calibration: Calibration | None) -> Iterator[str]:
    joints, steps = positions(rows), np.diff(rows[:, TIME])
    line = f"{len(rows)} frames" if len(rows) != 1 else "1 frame"
    if (step := _median(steps[steps > 0])) > 0:
        line += f" over {steps[steps > 0].sum():.2f} s, at a rate of {1 / step:.5g} fps"
    if arrivals is not None and len(arrivals) > 2 and arrivals[-1] > arrivals[0]:
        waits = np.diff(arrivals)
        line += f"; {1 / waits.mean():.1f} arrive a second, with a jitter of {1000 * waits.std():.1f} ms"
    yield line
    size = f"arm {arm:.2f} m" if (arm := _arm_length(joints)) > 0 else "no whole arm"
    if calibration:
        unit = calibration.unit or "no usual one, so scaled to a usual arm"
        yield f"units: {unit} ({size}); up axis: {calibration.up}; {'left' if calibration.mirrored else 'right'}-handed"
    else:
        yield f"units: taken as metres ({size}); up axis: taken as +Y"
    tracked = np.isfinite(joints).all(axis=2).mean(axis=0) if len(rows) else np.zeros(len(JOINTS))
    for slot, joint in enumerate(JOINTS):
        name = f" <- {calibration.names[slot] or '(none)'}" if calibration else ""
        yield f"  {joint:<14}{name:<28} tracked in {tracked[slot]:.0%}"
    turned = np.isfinite(rows[:, ROTATION])
    yield f"  {'head_rotation':<14} " + (f"given in {turned.mean():.0%}" if turned.any() else "not known")


def _timing(t: Array, arrivals: Array | None) -> Iterator[str]:
    steps = np.diff(t)
    step = _median(steps[steps > 0])
    if arrivals is not None and (wall := arrivals[-1] - arrivals[0]) > 0.5 and not 0.5 < step * len(steps) / wall < 2:
        yield f"the sender's time runs at {step * len(steps) / wall:.3g} times real time: `t` must be in seconds"
    elif step > 1 / LEAST_RATE_HZ:
        yield f"{1 / step:.3g} fps is too slow for quick movement: use 30 or more, or --fps if a header is wrong"
    if twice := np.count_nonzero(steps == 0):
        yield f"{twice} frames repeat the time before: duplicates, or two senders with one subject"
    if back := np.count_nonzero(steps < 0):
        yield f"time goes backwards {back} times: frames out of order, a clock restart, or two senders with one subject"
    if len(gaps := steps[steps > max(GAP_S, 3 * step)]):
        yield f"{len(gaps)} gaps, the longest {gaps.max():.2f} s: check for lost tracking or a weak network"


def _tracking(joints: Array) -> Iterator[str]:
    lost = 1 - np.isfinite(joints).all(axis=2).mean(axis=0)
    for share in dict.fromkeys(f"{value:.0%}" for slot, value in enumerate(lost) if value > 0.1 and slot != NECK):
        names = ", ".join(JOINTS[slot] for slot, value in enumerate(lost) if f"{value:.0%}" == share)
        yield f"not tracked in {share} of the frames: {names}"
    if len(joints) >= 10 and _still(joints.reshape(len(joints), -1)):
        yield "the whole skeleton is frozen: the tracker is paused, or has lost the person"
        return
    for side, (shoulder, other) in ARMS.items():
        own = [(shoulder, shoulder + 2), (other, shoulder + 1), (other, shoulder + 2)]
        stiff = _still(np.stack([_distance(joints, a, b) for a, b in own], axis=1))
        if len(joints) >= 10 and (stiff or _still(joints[:, shoulder + 2])):
            yield f"the {side} arm is frozen: check its sensors or markers"
    # Fourth differences hold almost nothing of human movement, and 70 times the variance of white noise.
    shake = np.abs(np.diff(joints[:, [HEAD, LEFT_SHOULDER, RIGHT_SHOULDER]], 4, axis=0)) / (0.6745 * 70**0.5)
    if (noise := _median(shake)) > NOISY_M:
        yield f"the joints shake by about {1000 * noise:.0f} mm: improve the light, or move nearer to the tracker"


def _geometry(rows: Array) -> Iterator[str]:
    joints = positions(rows)
    if (arm := _arm_length(joints)) < 0.25 or arm > 1:
        yield f"an arm of {arm:.3g} m is not human: send metres"
    chest = (joints[:, LEFT_SHOULDER] + joints[:, RIGHT_SHOULDER]) / 2
    trunk = np.where(np.isfinite(joints[:, HIPS]), chest - joints[:, HIPS], joints[:, HEAD] - chest)
    x, y, z = map(_median, trunk.T)
    if np.isfinite(x + y + z) and (up := nearest_axis((x, 1.5 * y, z))) != "+Y":
        yield f"the body lies along {up}: the person is lying down, or the up axis is wrong"
    crossed = [
        _median(_distance(joints, own + 1, own) - _distance(joints, own + 1, other)) for own, other in ARMS.values()
    ]
    if swapped := [side for side, excess in zip(ARMS, crossed, strict=True) if excess > 0]:
        yield f"the {' and '.join(swapped)} elbow is nearer the other shoulder: that limb is mirrored or swapped"
        return
    body = Body(tuple(range(len(JOINTS))))
    bends = _median(np.array([facing(body, pose) for pose in joints[:: len(joints) // 200 + 1].tolist()]))
    across = joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER]
    if bends < -0.25:
        yield "the elbows bend backwards, so the body is mirrored: turn mirroring off, or send right-handed axes"
    elif _median((rotate(rows[:, ROTATION:], (1, 0, 0)) * across).sum(axis=1)) < 0:
        yield "the head looks backwards: left and right are mirrored, or head_rotation is not x, y, z, w from +Z"


def _arm_length(joints: Array) -> float:
    arms = [_distance(joints, own, own + 1) + _distance(joints, own + 1, own + 2) for own, _ in ARMS.values()]
    return _median(np.concatenate(arms))


def _distance(joints: Array, a: int, b: int) -> Array:
    return np.asarray(np.hypot.reduce(joints[:, a] - joints[:, b], axis=1))


def _still(columns: Array) -> bool:
    ranges = np.fmax.reduce(columns) - np.fmin.reduce(columns)
    return bool(np.fmax.reduce(ranges) < STILL_M)


def _median(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else np.nan
