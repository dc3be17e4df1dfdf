"""Each speaker's network under each learner, side by side (Bergmann & Kopp, Figs. 6 and 7)."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
from agent.training.gestures.corpus.cases import SPEAKER, Cases
from agent.training.gestures.learning.learners import Learner, LearnerOptions, Links
from agent.training.gestures.networks.links import STRENGTHS
from agent.training.report import COLOURS, Plot

_LINES = {0.001: (3.0, "-"), 0.01: (1.6, "-"), 0.05: (1.2, "--"), None: (0.5, ":")}  # width and dashes, by strength


def network_plots(cases: Cases, learners: list[LearnerOptions]) -> Iterator[Plot]:
    """Draws the networks that each learner finds in the whole corpus."""
    fitted = {options.learner: Learner(cases, options) for options in learners}
    for speaker in (AVERAGE, *cases.states[SPEAKER]):
        networks = {name: learner.links(speaker, learner.style(speaker)) for name, learner in fitted.items()}
        yield Plot(f"The networks of {speaker}", _figure(networks, cases.situation, cases.choices))


def _figure(networks: dict[str, Links], situation: list[str], choices: list[str]) -> Figure:
    """Draws a panel one unit wide for each learner, with a line of text for each of the situation's variables."""
    height = max(len(situation), len(CHOICES))
    figure = Figure((1.6 + 2.2 * len(networks), 0.9 + 0.26 * height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.75, len(networks)), ylim=(height + 1.3, -1.6))
    axes.set_axis_off()
    y = _spaced(situation, height) | _spaced(choices, height)
    for name in situation:
        axes.text(-0.03, y[name], name[:24], ha="right", va="center", size=9)
    for x, (learner, links) in enumerate(networks.items()):
        axes.text(x + 0.4, -1.1, learner, ha="center", weight="bold")
        axes.plot([x] * len(situation), [y[name] for name in situation], "o", color="0.4", markersize=4)
        _draw_links(axes, links, x, y)
    keys = [
        Line2D([], [], color="0.2", lw=width, ls=dashes, label=STRENGTHS[level])
        for level, (width, dashes) in _LINES.items()
    ]
    axes.legend(handles=keys, loc="lower center", ncols=4 if len(networks) > 1 else 2, frameon=False, fontsize=8)
    return figure


def _spaced(names: list[str], height: int) -> dict[str, float]:
    return {name: (i + 0.5) * height / len(names) - 0.5 for i, name in enumerate(names)}


def _draw_links(axes: Axes, links: Links, x: float, y: dict[str, float]) -> None:
    """Draws links from the situation at `x` to the choices, half a panel to its right, and bent ones between those."""
    for choice, parents in links.items():
        colour, end = COLOURS[CHOICES.index(choice)], (x + 0.5, y[choice])
        axes.text(x + 0.53, y[choice], choice, va="center", size=9, color=colour)
        for parent, level in parents.items():
            width, dashes = _LINES[level]
            start_x, bend = (x + 0.5, 0.35) if parent in CHOICES else (x, 0)
            arrow = FancyArrowPatch((start_x, y[parent]), end, arrowstyle="->", mutation_scale=9, color=colour)
            arrow.set(connectionstyle=f"arc3,rad={bend}", linewidth=width, linestyle=dashes)
            axes.add_artist(arrow)
