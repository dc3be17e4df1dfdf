"""The tables and drawings of `evaluate gestures`."""

from collections.abc import Iterator

from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
from agent.training.gestures.corpus import SPEAKER, Cases
from agent.training.gestures.evaluation import TOTAL, Validation
from agent.training.gestures.learners import Learner, Links, Settings
from agent.training.gestures.rule_scores import RuleScore
from agent.training.report import COLOURS, Plot, Table

_STRENGTHS = {  # label, then the line's width and style
    0.001: ("p < .001", 3.0, "-"),
    0.01: ("p < .01", 1.6, "-"),
    0.05: ("p < .05", 1.2, "--"),
    None: ("not significant", 0.5, ":"),
}


def accuracy_table(validation: Validation) -> Table:
    columns = [*validation.cases, *([TOTAL] if len(validation.cases) > 1 else [])]
    rows = {"uniform chance": validation.chance, "commonest value": validation.commonest}
    rows |= {f"{name}, {kind}": row for name, kinds in validation.accuracy.items() for kind, row in kinds.items()}
    return Table(
        f"Accuracy in %, {validation.split}",
        ["", *columns],
        [[name, *(f"{row[column]:.1f}" for column in columns)] for name, row in rows.items()],
        f"Rows scored: {', '.join(f'{choice} {count}' for choice, count in validation.cases.items())}.",
    )


def rule_table(scores: dict[str, RuleScore]) -> Table:
    def show(node: str, value: float | None) -> str:
        return "" if value is None else f"{value:.1f}°" if node.endswith("orientation") else f"{value:.2f}"

    speakers = dict.fromkeys(speaker for score in scores.values() for speaker in score.speakers)
    rows = [[name, *(show(node, score.speakers.get(name)) for node, score in scores.items())] for name in speakers]
    rows += [[name, *(show(node, getattr(score, name)) for node, score in scores.items())] for name in ("mean", "sd")]
    note = "Orientations: the mean angle from the annotation. Movements: agreement from 0 to 1."
    return Table(
        "The rules, given the annotated choices", ["speaker", *(n.replace("_", " ") for n in scores)], rows, note
    )


def link_table(speaker: str, parents: dict[str, tuple[str, ...]], links: Links) -> Table:
    """Only learned links have a strength."""
    rows = [
        [choice, parent, _STRENGTHS.get(links[choice].get(parent), ("",))[0] if choice in links else "not measured"]
        for choice, names in parents.items()
        for parent in names
    ]
    return Table(f"The links of {speaker}", ["choice", "depends on", "strength"], rows)


def plots(cases: Cases, learners: list[Settings]) -> Iterator[Plot]:
    """The networks that each learner finds in the whole corpus."""
    fitted = {settings.learner: Learner(cases, settings) for settings in learners}
    for speaker in (AVERAGE, *cases.states[SPEAKER]):
        networks = {name: learner.links(speaker, learner.style(speaker)) for name, learner in fitted.items()}
        yield _draw(speaker, networks, cases.situation)


def _draw(speaker: str, networks: dict[str, Links], situation: list[str]) -> Plot:
    """One speaker's network under each learner, side by side (Bergmann & Kopp, Figs. 6 and 7)."""
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import FancyArrowPatch

    choices = list(next(iter(networks.values())))
    height = max(len(situation), 4)
    figure = Figure((1.6 + 2.2 * len(networks), 0.9 + 0.26 * height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.75, len(networks)), ylim=(height + 1.3, -1.6))
    axes.set_axis_off()
    row = {name: (i + 0.5) * height / len(situation) - 0.5 for i, name in enumerate(situation)}
    for name in situation:
        axes.text(-0.03, row[name], name[:24], ha="right", va="center", size=9)
    row |= {name: (i + 0.5) * height / len(choices) - 0.5 for i, name in enumerate(choices)}
    for x, (learner, links) in enumerate(networks.items()):
        axes.text(x + 0.4, -1.1, learner, ha="center", weight="bold")
        axes.plot([x] * len(situation), [row[name] for name in situation], "o", color="0.4", markersize=4)
        for choice, parents in links.items():
            colour, end = COLOURS[CHOICES.index(choice)], (x + 0.5, row[choice])
            axes.text(x + 0.53, end[1], choice, va="center", size=9, color=colour)
            for parent, level in parents.items():
                _, width, dashes = _STRENGTHS[level]
                start, bend = (x + 0.5, 0.35) if parent in CHOICES else (x, 0)
                arrow = FancyArrowPatch((start, row[parent]), end, arrowstyle="->", mutation_scale=9, color=colour)
                arrow.set(connectionstyle=f"arc3,rad={bend}", linewidth=width, linestyle=dashes)
                axes.add_artist(arrow)
    keys = [
        Line2D([], [], color="0.2", lw=width, ls=dashes, label=label) for label, width, dashes in _STRENGTHS.values()
    ]
    axes.legend(handles=keys, loc="lower center", ncols=4 if len(networks) > 1 else 2, frameon=False, fontsize=8)
    return Plot(f"The networks of {speaker}", figure)
