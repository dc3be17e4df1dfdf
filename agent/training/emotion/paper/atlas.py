"""What the commonest patterns are: a t-SNE map of their segments, and their poses (Yang & Narayanan, section 5.2)."""

import logging
from collections import Counter
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from numpy.typing import NDArray
from sklearn.manifold import TSNE
from sklearn.preprocessing import scale

from agent.arrays import Array
from agent.motion.resample import FPS
from agent.sensing.arrays import Floats
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.fitting.patterns import fit_channel
from agent.training.emotion.paper.takes import describe, moments
from agent.training.report import COLOURS, Plot

log = logging.getLogger(__name__)

COMMONEST = 6
MOST_SEGMENTS = 300  # of each pattern, on the map


def plots(corpus: Corpus, size: dict[str, int], seed: int) -> Iterator[Plot]:
    """For each channel and its M. The patterns are fitted on everyone, since nothing is scored."""
    takes = [describe(recording) for recording in corpus.recordings]
    for channel, count in size.items():
        patterns = fit_channel([run for take in takes for run in take.runs[channel]], count, seed).patterns
        segments = [segment for take in takes for segment in take.segments(channel, patterns)]
        commonest = Counter(segment.pattern for segment in segments).most_common(COMMONEST)
        groups = [[one for one in segments if one.pattern == n][:: seen // MOST_SEGMENTS + 1] for n, seen in commonest]
        table = scale([_functionals(segment.frames) for group in groups for segment in group])
        if not table.any():  # t-SNE crashes on points that all coincide
            log.warning("no map of the %s: that channel is untracked or never moves", channel)
            continue
        points = TSNE(perplexity=min(30, len(table) / 3), random_state=seed).fit_transform(table)

        figure = Figure((9, 4.6), layout="constrained")
        grid = figure.add_gridspec(COMMONEST // 2, 3, width_ratios=(2, 1, 1))
        chart = figure.add_subplot(grid[:, 0], xticks=[], yticks=[])
        member = np.arange(len(groups)).repeat([len(group) for group in groups])
        for n, ((pattern, seen), group, colour) in enumerate(zip(commonest, groups, COLOURS, strict=False)):
            own = table[member == n]
            typical = int(abs(own - np.median(own, 0)).sum(1).argmin())
            chart.plot(*points[member == n].T, ".", color=colour, markersize=4)
            chart.plot(*points[member == n][typical], "o", color=colour, markeredgecolor="black", zorder=3)
            frames = group[typical].frames
            axes = figure.add_subplot(grid[n // 2, 1 + n % 2], aspect="equal")
            axes.set_title(f"pattern {pattern}, seen {seen} times: {len(frames) / FPS:.1f} s", color=colour, size=9)
            axes.set_axis_off()
            (_draw_arms if channel == "hands" else _draw_head)(axes, frames, colour)
        note = (
            "Left: t-SNE of the segments' statistics. Right: each pattern's most typical segment, which is ringed on "
        )
        note += "the map. Its first pose is faint, and the black line is the way to its last."
        yield Plot(f"The commonest of {count} patterns of the {channel}", figure, note)


def _functionals(x: Floats) -> Array:
    return np.concatenate([moments(x), x.max(0), x.min(0), np.median(x, 0), np.ptp(x, 0)])


def _draw_arms(axes: Axes, frames: Floats, colour: str) -> None:
    """On a fixed torso, in metres. The front view is at x = 0 and the side view, facing right, at x = 0.6."""
    for x, half in ((0, 0.18), (0.6, 0.07)):
        axes.fill(x + half * np.array([-1, 1, 0.7, -0.7]), [0, 0, -0.5, -0.5], color="0.9")
        axes.add_patch(Circle((x, 0.13), 0.1, color="0.9"))
    axes.update_datalim([(-0.4, -0.55), (1.1, 0.25)])
    for side, bones in zip((1, -1), frames[:, :12].reshape(-1, 2, 2, 3).swapaxes(0, 1), strict=True):
        x, y, z = np.insert(bones * [[0.3], [0.27]], 0, (0.18, 0, 0), 1).cumsum(1).T  # (3 joints, T) each
        for across in (side * x, 0.6 + z):
            _draw_motion(axes, across + 1j * y, colour)


def _draw_head(axes: Axes, frames: Floats, colour: str) -> None:
    """From the front: the line of the eyes and the nose on a unit ball, from the sines of turn, nod and tilt."""
    axes.add_patch(Circle((0, 0), 1, color="0.9"))
    axes.update_datalim([(-1, -1), (1, 1)])
    turn, nod, tilt = frames[:, :3].T
    face = np.array([[-0.4 + 0.3j], [0.4 + 0.3j], [0.3j], [0]]) * np.exp(1j * np.arcsin(tilt.clip(-1, 1)))
    _draw_motion(axes, face + turn + 1j * nod, colour)


def _draw_motion(axes: Axes, line: NDArray[np.complex128], colour: str) -> None:
    """A (points, T) line at its first and last frame, and its end's way between them."""
    for frame, alpha in ((0, 0.3), (-1, 1)):
        axes.plot(line[:, frame].real, line[:, frame].imag, color=colour, alpha=alpha, linewidth=2.5)
    axes.plot(line[-1].real, line[-1].imag, color="black", linewidth=1)
