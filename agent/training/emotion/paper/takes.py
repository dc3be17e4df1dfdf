"""Recordings as the paper's methods see them: each channel's frame features, and their segments."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent.arrays import Array
from agent.errors import UserError
from agent.motion.files.bvh import Clip
from agent.motion.resample import FPS
from agent.motion.skeleton import TIME
from agent.motion.timeouts import GAP_S
from agent.sensing.arrays import Floats, Indices
from agent.sensing.salient.viterbi import Patterns, Viterbi
from agent.streams.files import read_motion
from agent.training.emotion.corpus import Recording
from agent.training.emotion.examples.pieces import Run, unbroken
from agent.training.emotion.fitting.patterns import STATES, decode


class SegmentFrames(NamedTuple):
    pattern: int
    frames: Floats


Segments = list[SegmentFrames]


@dataclass(kw_only=True)
class PaperRecording(Recording):
    """Holds all that a fold needs, so that a worker opens no file."""

    runs: dict[str, list[Floats]]  # by channel: (T, D) stretches of unbroken motion, values then velocities
    aligned: dict[tuple[str, int], Segments] = field(default_factory=dict)  # ACA's, by channel and M

    def segments(self, channel: str, patterns: Patterns) -> Segments:
        """Gives the live decoder's segments, without those that are too short to be a pattern."""
        decoder = Viterbi(patterns)
        spans = (span for run in self.runs[channel] for span in decode(decoder, run))
        return [SegmentFrames(span.pattern, decoder.frames(span)) for span in spans if span.end - span.start >= STATES]


def describe(
    recording: Recording,
    euler: bool = False,
    fps: float | None = None,
    mapping: Path | None = None,
    up: str | None = None,
) -> PaperRecording:
    found = _euler_runs(recording, fps, mapping, up) if euler else unbroken(recording.rows, "bones")
    runs = [run for run in found if len(run.hands) >= STATES]
    if sum(len(run.hands) for run in runs) < 2 * STATES:
        raise UserError(f"{recording.path} is nearly all frozen, untracked or a T-pose: remove its row")
    own = {one.name: getattr(recording, one.name) for one in fields(Recording)}
    return PaperRecording(**own, runs={name: [getattr(run, name) for run in runs] for name in Run._fields})


def _euler_runs(recording: Recording, fps: float | None, mapping: Path | None, up: str | None) -> list[Run]:
    clip = read_motion(recording.path, fps=fps, mapping=mapping, up=up)[0]
    if not isinstance(clip, Clip):
        raise UserError(f"{recording.path} is not BVH, so it has no Euler angles: use --features bones")
    used = np.flatnonzero(np.isin(clip.rows[:, TIME], recording.rows[:, TIME]))
    parts = np.split(used, np.flatnonzero(np.diff(clip.rows[used, TIME]) > GAP_S) + 1)
    runs = []
    for part in parts:
        t = clip.rows[part, TIME]
        grid = np.arange(t[0], t[-1] + 1e-3, 1 / FPS)
        angles = np.stack([_continuous(grid, t, angle) for angle in clip.euler[part].reshape(len(t), -1).T], 1)
        both = np.stack([angles, np.diff(angles, axis=0, prepend=angles[:1]) * FPS], 1).astype(np.float32)  # eq. 10
        runs.append(Run(*(channel.reshape(len(grid), -1) for channel in np.split(both, [-3], 2))))
    return runs


def _continuous(grid: Array, t: Array, degrees: Array) -> Array:
    """Gives radians on the grid, with no jump of a whole turn and the median within half a turn of zero."""
    known = np.isfinite(degrees)
    if not known.any():
        return np.zeros(len(grid))
    degrees = np.unwrap(degrees[known], period=360)
    return np.radians(np.interp(grid, t[known], degrees - 360 * np.round(np.median(degrees) / 360)))


def segment_labels(segments: Segments) -> Indices:
    return np.array([segment.pattern for segment in segments])


def frame_labels(segments: Segments) -> Indices:
    return segment_labels(segments).repeat([len(segment.frames) for segment in segments])


def moments(frames: Floats) -> Array:
    """Gives each column's mean, deviation, skewness and kurtosis."""
    mean, deviation = frames.mean(0, np.float64), frames.std(0, np.float64)
    z = (frames - mean) / (deviation + 1e-6)
    return np.concatenate([mean, deviation, (z * z * z).mean(0), np.square(z * z).mean(0)])
