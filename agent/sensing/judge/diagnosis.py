"""Describes someone's motion for `inspect`: its rate, its mapping, and what is wrong."""

from collections.abc import Iterator

import numpy as np

from agent.arrays import Array
from agent.motion.rigs.calibration import Calibration
from agent.motion.rigs.space import nearest_axis
from agent.motion.skeleton import (
    HEAD,
    HIPS,
    JOINTS,
    LEFT_SHOULDER,
    LEFT_WRIST,
    NECK,
    RIGHT_SHOULDER,
    RIGHT_WRIST,
    ROTATION,
    TIME,
    positions,
)
from agent.motion.timeouts import GAP_S
from agent.sensing.judge.faults import FAULTS, NOT_UPRIGHT, SIZE
from agent.sensing.judge.judge import FrameJudge

LEAST_RATE_HZ = 10
NOTABLE_GAP_S = 0.25


def describe(rows: Array, arrivals: Array | None, calibration: Calibration | None) -> list[str]:
    """`arrivals` is when each live frame came, and `calibration` how its rig was read."""
    with np.errstate(all="ignore"):  # senders' numbers may be huge or infinite
        return list(_facts(rows, arrivals, calibration))


def problems(rows: Array, arrivals: Array | None, faces: Array | None = None) -> list[str]:
    if len(rows) < 2:
        return ["too short to sense: record at least a few seconds"]
    with np.errstate(all="ignore"):
        is_face_alone = faces is not None and np.isnan(positions(rows)).all()
        untracked = () if is_face_alone else _tracking(positions(rows))
        return [*_timing(rows[:, TIME], arrivals), *untracked, *_faults(rows, faces)]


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
    if len(rows) and _is_head_view(joints):
        yield "view: at most the head and shoulders"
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
    elif 1 / LEAST_RATE_HZ < step <= GAP_S:
        yield f"{1 / step:.3g} fps is too slow for quick movement: use 30 or more, or --fps if a header is wrong"
    if twice := np.count_nonzero(steps == 0):
        yield f"{twice} frames repeat the time before: duplicates, or two senders with one subject"
    if back := np.count_nonzero(steps < 0):
        yield f"time goes backwards {back} times: frames out of order, a clock restart, or two senders with one subject"
    if len(gaps := steps[steps > max(NOTABLE_GAP_S, 3 * step)]):
        yield f"{len(gaps)} gaps, the longest {gaps.max():.2f} s: check for lost tracking or a weak network"


def _tracking(joints: Array) -> Iterator[str]:
    lost = 1 - np.isfinite(joints).all(axis=2).mean(axis=0)
    if lost[[HEAD, LEFT_SHOULDER, RIGHT_SHOULDER]].max() <= 0.1 and _is_head_view(joints):
        return  # enough for a reading
    for share in dict.fromkeys(f"{value:.0%}" for slot, value in enumerate(lost) if value > 0.1 and slot != NECK):
        names = ", ".join(JOINTS[slot] for slot, value in enumerate(lost) if f"{value:.0%}" == share)
        yield f"not tracked in {share} of the frames: {names}"


def _is_head_view(joints: Array) -> bool:
    """Whether the hips and hands are mostly out of view, as at a laptop."""
    return bool(np.isfinite(joints[:, [HIPS, LEFT_WRIST, RIGHT_WRIST]]).mean() < 0.1)


def _faults(rows: Array, faces: Array | None) -> Iterator[str]:
    """Gives what `run` would notice too, with the measurements that help to mend it."""
    judge, joints = FrameJudge(), positions(rows)
    judge.push(np.ascontiguousarray(rows), faces)
    chest = (joints[:, LEFT_SHOULDER] + joints[:, RIGHT_SHOULDER]) / 2
    trunk = np.where(np.isfinite(joints[:, HIPS]), chest - joints[:, HIPS], joints[:, HEAD] - chest)
    x, y, z = map(_median, trunk.T)
    details = {
        SIZE: f" (the shoulders are {_median(_distance(joints, LEFT_SHOULDER, RIGHT_SHOULDER)):.3g} apart)",
        NOT_UPRIGHT: f" (it lies along {nearest_axis((x, y, z))})",
    }
    for fault in judge.faults():
        yield FAULTS[fault].problem + details.get(fault, "")


def _arm_length(joints: Array) -> float:
    shoulders = (LEFT_SHOULDER, RIGHT_SHOULDER)
    arms = [_distance(joints, own, own + 1) + _distance(joints, own + 1, own + 2) for own in shoulders]
    return _median(np.concatenate(arms))


def _distance(joints: Array, a: int, b: int) -> Array:
    return np.asarray(np.hypot.reduce(joints[:, a] - joints[:, b], axis=1))


def _median(values: Array) -> float:
    finite = values[np.isfinite(values)]
    return float(np.median(finite)) if len(finite) else np.nan
