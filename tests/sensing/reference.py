"""Each sensing kernel again, in plain NumPy and SciPy, for whole blocks of unbroken motion."""

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from agent.motion.skeleton import ROTATION, positions

FPS = 60
GROUPS = [[23], [0, 1, 2, 6, 7, 8], [3, 4, 5, 9, 10, 11], [24, 27], [25, 28], [26, 29], [30, 31, 32], [12], [14], [15]]
GROUPS += [[trace] for trace in range(16, 23)]
COUPLED = [33, 34, 35, 36, 20, 21, 17, 18, 15]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def squash(x):
    return x / ((1 + x**2) * (1 + abs(x))) ** 0.25


def smooth(x, share):
    return lfilter([share], [1, share - 1], x, axis=0)


def body(rows):
    """(T, 24) signals of a body that is tracked whole."""
    hips, _, head, *arms = positions(rows).swapaxes(0, 1)
    across, middle = arms[0] - arms[3], (arms[0] + arms[3]) / 2
    up = unit(middle - hips)
    forward = unit(np.cross(across, up))
    left, width = np.cross(up, forward), np.linalg.norm(across, axis=1, keepdims=True)

    def local(vectors):
        return np.stack([(vectors * axis).sum(1) for axis in (left, up, forward)], 1)

    bones = [local(unit(arms[n + 1] - arms[n])) * (1 if n < 3 else -1, 1, 1) for n in (0, 1, 3, 4)]
    face, ear = (Rotation.from_quat(rows[:, ROTATION:]).apply(axis) for axis in ((0, 0, 1), (1, 0, 0)))
    stretch = np.log(np.linalg.norm(middle - hips, axis=1, keepdims=True) / width)
    trunk = left[:, 1], forward[:, 1], stretch, local(across / width)[:, 1], np.arctan2(left[:, 0], left[:, 2])
    turns = local(face)[:, :2], local(ear)[:, 1], face[:, 1]
    return np.column_stack([*bones, *turns, local((head - middle) / width), *trunk])


def signals(rows):
    values = body(rows)
    smooth_heading = np.c_[values[:, :23], np.unwrap(values[:, 23])]
    return np.stack([values, FPS * np.diff(smooth_heading, axis=0, prepend=smooth_heading[:1])], 1)


def traces(x):
    left, right = (0.55 * x[:, n : n + 3] + 0.45 * x[:, n + 3 : n + 6] for n in (0, 6))
    return np.c_[x, left, right, left - right, (left + right) / 2, (x[:, :3] + x[:, 6:9]) / 2]


def ticks(signals):
    """Values, velocities, drifts and (N, 5, 17) energies, at every sixth frame."""
    values, velocities = traces(signals[:, 0]), traces(signals[:, 1])
    fast, of_energy, of_drift = 1 - np.exp(-1 / FPS / np.array([0.07, 0.12, 1.5]))
    places, energies = np.cumsum(velocities / FPS, 0), []
    for hz in (0.4, 0.9, 2.05, 4.2, 8.5):
        width = np.sin(2 * np.pi * hz / FPS) / (2 if hz > 2 else 1.4)
        biquad = [width, 0, -width], [1 + width, -2 * np.cos(2 * np.pi * hz / FPS), 1 - width]
        passed = lfilter(*biquad, places, axis=0)
        energy = smooth((lfilter(*biquad, passed, axis=0) if hz > 2 else passed) ** 2, of_energy)
        energies.append([1e-7 + energy[:, group].sum(1) for group in GROUPS])
    drifts = lfilter([1], [1, of_drift - 1], velocities / FPS, axis=0)
    parts = values[0] + smooth(values - values[0], fast), smooth(velocities, fast), drifts
    return [part[6::6] for part in (*parts, np.transpose(energies, (2, 0, 1)))]


def features(values, velocities, energies):
    """Of one window, by name."""
    energies, count = energies.reshape(len(energies), -1), len(values)
    energy = np.log(energies.mean(0))
    bones = values[:, :12]
    straight = (bones[:, :3] * bones[:, 3:6] + bones[:, 6:9] * bones[:, 9:]).sum(1)
    levels, aside = values[:, [20, 13, 15]], abs(values[:, [12, 14, 19]])
    speeds = np.stack([np.sqrt(1e-6 + (velocities[:, group] ** 2).sum(1)) for group in GROUPS], 1)
    variation = 0.5 * np.log(speeds.var(0) / speeds.mean(0) ** 2 + 1e-4)

    coupling, places = [], velocities[:, COUPLED].cumsum(0)
    for series in (velocities[:, COUPLED], places - places.mean(0)):
        z = series / np.sqrt((series**2).mean(0) + 1e-9 / count)
        for i in range(9):
            coupling += [squash((z[:, i] ** 3).mean()), *(z[:, i] @ z[:, :i] / count)]
    leading = velocities[:, [*COUPLED, 37, 38, 13]]
    usual = np.array([0.14, 0.2, 0.13, 0.14, 0.07, 0.02, 0.03, 0.03, 0.23, 0.05, 0.22, 0.21])
    z = leading / (np.sqrt((leading**2).mean(0)) + usual / 60)
    lagged = z[1:].T @ z[:-1] / count
    left, right = velocities[:, 24:27], velocities[:, 27:30]
    lefts, rights = (left**2).mean(0), (right**2).mean(0)
    ratio = abs(np.log((lefts.sum() + 0.05**2) / (rights.sum() + 0.05**2)))
    return {
        "energy": energy,
        "bursts": energy - np.log(energies).mean(0),
        "peak": np.log(energies.max(0)) - energy,
        "posture": np.c_[bones, levels, aside, abs(bones[:, :6] - bones[:, 6:]), straight, values[:, 33]].mean(0),
        "speed": np.r_[np.log(speeds.mean(0)), np.log(speeds.max(0)), variation],
        "coupling": np.array(coupling),
        "lead": (lagged - lagged.T)[np.tril_indices(12, -1)],
        "sides": np.r_[ratio, 2 * (left * right).mean(0) / (lefts + rights + 0.05**2)],
    }


def discriminant(model, gains, window):
    """One window's class scores, then its other outputs, for a model with one phase."""
    view = int(np.isnan(window[1]))
    noise = np.nanmax((window[:85] - window[85:170]).reshape(5, 17)[4, [0, 10, 15, 16]])
    shares = np.array([np.interp(noise, model.levels[view], one) for one in np.eye(model.levels.shape[1])])
    mean, scale = np.tensordot(shares, model.scalers[view, 0], 1)
    z = np.nan_to_num((window[model.columns] - mean) * scale).clip(-4, 4)
    kinds, others = np.split(np.r_[z, 1] @ np.tensordot(shares, model.weights[view, 0], 1), [len(model.kinds)])
    classes = softmax(0.3 * np.log(np.bincount(model.kinds, softmax(kinds))))
    return np.r_[shares @ gains[view] * (classes - classes.mean()), others]


def bone_channels(signals):
    values, velocities = signals[:, 0], signals[:, 1].copy()
    velocities[0] = 0
    return [np.c_[values[:, own], smooth(velocities[:, own], 0.3)] for own in (slice(12), slice(12, 15))]


def movement_channels(signals):
    velocities = traces(signals[:, 1])
    hands = velocities[:, [33, 34, 35, 36, 37, 38, 30, 31, 32]] / [
        0.07,
        0.1,
        0.065,
        0.07,
        0.025,
        0.11,
        0.075,
        0.07,
        0.06,
    ]
    head = velocities[:, [15, 18, 20, 21, 12, 22]] / [0.115, 0.015, 0.035, 0.01, 0.145, 0.015]
    slow = [smooth(smooth(one, 0.36), 0.36) for one in (hands, head)]
    return [squash(np.c_[smooth(one, 1 / 45) * 0.75 / 0.35, one]) for one in slow]


def activities(rows, arm_m):
    """0, 1 or 2 for each frame: still, gesturing or moving."""
    values, velocities = signals(rows).swapaxes(0, 1)
    hips = positions(rows)[:, 0] / arm_m
    paths = smooth(np.c_[traces(velocities).cumsum(0) / FPS, hips - hips[0]], 0.15)

    def change(frames):
        return paths - np.r_[np.zeros((frames, 42)), paths[:-frames]]

    def held(met):
        return np.convolve(met, np.ones(30))[: len(met)] > 0

    moving = -values[:, 20] > 0.75
    for step, furthest in ((change(60), 0.9), (change(120), 1.5)):
        moving |= (np.hypot(step[:, 39], step[:, 41]) > furthest) | (abs(step[:, [40, 23, 20]]) > (0.45, 1.3, 0.7)).any(
            1
        )
    step = change(30)
    reached = np.linalg.norm(step[:, 24:30].reshape(-1, 2, 3), axis=2).max(1) > 0.1
    return np.where(held(moving), 2, held(reached | (abs(step[:, [12, 14, 15, 16, 18, 19, 20]]) > 0.12).any(1)))
