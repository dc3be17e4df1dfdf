"""The tables of `evaluate gestures`."""

from agent.training.gestures.evaluation.rule_scores import RuleScore
from agent.training.gestures.evaluation.validation import TOTAL, Validation
from agent.training.report import Table


def accuracy_table(validation: Validation) -> Table:
    columns = [*validation.cases, *([TOTAL] if len(validation.cases) > 1 else [])]
    rows = {"uniform chance": validation.chance, "commonest value": validation.commonest}
    for learner, variants in validation.accuracy.items():
        rows |= {f"{learner}, {variant}": row for variant, row in variants.items()}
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
