"""The tables and plots of `evaluate emotion`, from the figures that `--json` prints."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from agent.training.emotion.evaluation.figures import Figures
from agent.training.emotion.evaluation.protocol import (
    CLIP,
    NOISY_STEADY,
    SECONDS,
    TAUGHT,
    TRACKERS,
    UNTAUGHT,
    after,
    stream_tests,
)
from agent.training.emotion.examples.pieces import JOIN_GAP_S
from agent.training.report import COLOURS, Plot, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PERCENT = "balanced accuracy, %"


def sections(figures: Figures, plots: bool) -> Iterator[Table | Plot]:
    """Gives each table that the figures allow, and its plot if asked."""
    tests, classes = figures["tests"], figures["classes"]

    def some(*names: str) -> Figures:
        return {name: tests[name] for name in names if name in tests}

    gaps, eased = stream_tests(eased=False), stream_tests(eased=True)
    main = some(CLIP, *gaps, *eased, NOISY_STEADY)
    if main:
        note = _main_note(main, len(classes), "given_model" in figures)
        yield _accuracy_table("Balanced accuracy", "test", main, note)
        yield _subject_table(some(CLIP, *gaps) or main)
        if plots:
            yield _subject_plot("Each test and subject", main, len(classes))
    whole_streams = {f"whole streams {corpus}".strip(): one for corpus, one in figures.get("corpora", {}).items()}
    if promises := figures.get("trust", {}) | whole_streams:
        yield _promise_table(promises)
    if whole := figures.get("whole_streams"):
        yield _whole_table(whole, classes)

    confusions = {name: test["confusion"] for name, test in some(CLIP, gaps[1]).items()}
    for name, counts in confusions.items():
        rows = [[truth, *map(str, row)] for truth, row in zip(classes, counts, strict=True)]
        yield Table(f"Confusion, {name}", ["truth \\ answer", *classes], rows)
        if plots:
            yield _confusion_plot(f"Confusion, {name}, in % of each true class", np.array(counts), classes)

    if seen := some(*map(after, SECONDS)):
        yield _accuracy_table("Accuracy against seconds seen", "test", seen)
        if plots:
            yield _curve_plot("Accuracy as evidence grows", "seconds seen", list(SECONDS), seen, len(classes))
    if len(trackers := some(*TRACKERS)) > 1:
        yield _loss_table(trackers)
    if teaching := some(UNTAUGHT, TAUGHT):
        note = "`teach` on random clips of each class, for those who have enough; tested on streams of their others."
        yield _accuracy_table("Teaching", "test", teaching, note)
    if variants := figures.get("variants"):
        note = "The figure at the top is of the variant that each fold chose on its training subjects."
        yield _accuracy_table("Accuracy of each variant", "variant", variants, note)
        if plots:
            yield _curve_plot("The variants side by side", "", list(variants), variants, len(classes))

    if trust := figures.get("trust"):
        yield from _trust_tables(trust, figures.get("label"))
        if plots:
            yield _reliability_plot(trust)
    if tuned := figures.get("tuned"):
        rows = [
            [subject, one["variant"], f"{one['c']:g}", ", ".join(f"{sigma:g}" for sigma in one["sigmas"])]
            for subject, one in tuned.items()
        ]
        note = "Sigmas are in median distances. The profile's are for probabilities, then covariances."
        yield Table("Chosen inside each fold", ["left out", "variant", "C", "sigmas"], rows, note)
    for channel, curves in figures.get("perplexity", {}).items():
        rows = [[str(m), f"{value:.4f}", f"{curves['segments'][m]:.3f}"] for m, value in curves["frames"].items()]
        note = "Of left-out subjects' labels. The paper's measure is over frames"
        note += f", and bends most at M = {curves['bend']}." if curves["bend"] else "."
        yield Table(f"Normalised perplexity, {channel}", ["M", "over frames", "over segments"], rows, note)
        if plots:
            yield _perplexity_plot(channel, curves)


def _main_note(tests: Figures, classes: int, given_model: bool) -> str:
    if given_model:
        note = "These figures are fair only for people whom the model was neither trained on nor adapted to."
    else:
        note = "No subject is tested on a model that was trained on them."
    note += f" Chance is {100 / classes:.1f}."
    note += " Intervals resample the subjects, then their readings."
    if len(next(iter(tests.values()))["per_subject"]) < 5:
        note += " So few subjects cannot show how much people differ: the true intervals are wider."
    if list(tests) != [CLIP]:
        cold, steady, _ = stream_tests(eased=False)
        note += f" Streams join one subject's clips, with {JOIN_GAP_S} s gaps or with the joins eased."
        note += f" The reading {cold} is the cold test, and that {steady} the steady one."
    return note


def _promise_table(tests: Figures) -> Table:
    columns = {
        "emotion_right": "emotion right",
        "right_emotion_shown": "right one shown",
        "emotion_on_neutral": "emotion on neutral",
        "neutral_right": "neutral right",
    }
    rows = [[name, *(_shown(one[key]) for key in columns)] for name, one in tests.items()]
    note = "In %: of the emotions' labels that are shown, those that are right; of the readings of emotional motion,"
    note += " those with the right label; of the readings of neutral motion, those with an emotion's label; and of the"
    note += " labels `neutral`, those that are right."
    return Table("What a label promises", ["test", *columns.values()], rows, note)


def _whole_table(whole: list[Figures], classes: list[str]) -> Table:
    header = ["corpus", "truth", "top", *classes, "any"]
    rows = []
    for one in whole:
        shares = one["likeliest_is_right"], *one["labels"].values(), one["emotion_label"]
        rows.append([one["corpus"], one["truth"], *map(_shown, shares)])
    note = "Each subject's recordings of a class are joined into one stream. In % of all its readings: the likeliest"
    note += " class is right (top); each label is shown; any label but `neutral` is shown."
    return Table("Labels shown in whole streams", header, rows, note)


def _accuracy_table(title: str, first: str, tests: Figures, note: str = "") -> Table:
    rows = [
        [name, _shown(test["balanced_accuracy"]), " to ".join(map(_shown, test["interval"])), str(test["readings"])]
        for name, test in tests.items()
    ]
    return Table(title, [first, "%", "95% interval", "readings"], rows, note)


def _loss_table(tests: Figures) -> Table:
    table = _accuracy_table("One clip, from worse trackers", "tracker", tests)
    losses = (tests[CLIP]["balanced_accuracy"] - test["balanced_accuracy"] for test in tests.values())
    table.header = [*table.header, "loss"]
    table.rows = [[*row, _shown(loss)] for row, loss in zip(table.rows, losses, strict=True)]
    return table


def _subject_table(tests: Figures) -> Table:
    rows = [
        [subject, *(_shown(test["per_subject"].get(subject)) for test in tests.values())]
        for subject in next(iter(tests.values()))["per_subject"]
    ]
    return Table("Balanced accuracy per subject", ["left out", *tests], rows)


def _trust_tables(trust: Figures, label: Figures | None) -> Iterator[Table]:
    rows = [
        [name, f"{one['expected_calibration_error']:.3f}", _shown(one["label_shown"]), _shown(one["label_right"])]
        for name, one in trust.items()
    ]
    header = ["tests", "expected calibration error", "label shown, %", "right when shown, %"]
    yield Table("Calibration and the label", header, rows)
    if label:
        rows = [
            ["streams that get one, %", _shown(label["streams_with_a_label"])],
            ["first shown after, median s", _shown(label["first_after_s"])],
            ["streams that get the right one, %", _shown(label["streams_with_a_right_label"])],
            ["the right one first shown after, median s", _shown(label["first_right_after_s"])],
            ["changes a minute", f"{label['changes_per_minute']:.2f}"],
        ]
        yield Table("The label in steady streams", ["measure", "value"], rows)


def _shown(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _plot(title: str, note: str = "", size: tuple[float, float] = (6, 3.2)) -> tuple[Plot, "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure(size)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return Plot(title, figure, note), axes


def _subject_plot(title: str, tests: Figures, classes: int) -> Plot:
    note = "Pooled, with its 95% interval. Each small dot is a subject, and the dashed line is chance."
    plot, axes = _plot(title, note, (6, 0.6 + 0.4 * len(tests)))
    for y, test in enumerate(tests.values()):
        axes.plot(list(test["per_subject"].values()), [y + 0.2] * len(test["per_subject"]), ".", color="0.5")
        axes.plot(test["interval"], [y, y], "-", test["balanced_accuracy"], y, "o", color=COLOURS[0])
    axes.axvline(100 / classes, color="0.5", linestyle="--")
    axes.set_yticks(range(len(tests)), list(tests))
    axes.set(xlabel=PERCENT, xlim=(-1, 101), ylim=(len(tests) - 0.4, -0.6))
    return plot


def _confusion_plot(title: str, counts: np.ndarray, classes: list[str]) -> Plot:
    side = 1.5 + 0.4 * len(classes)
    plot, axes = _plot(title, size=(side, side))
    percent = 100 * counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(percent, cmap="Blues", vmin=0, vmax=100)
    for (row, column), value in np.ndenumerate(percent):
        axes.text(column, row, f"{value:.0f}", ha="center", va="center", color="white" if value > 55 else "black")
    axes.set_xticks(range(len(classes)), classes, rotation=30, ha="right")
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="answer", ylabel="truth")
    return plot


def _curve_plot(title: str, label: str, x: list[int] | list[str], tests: Figures, classes: int) -> Plot:
    plot, axes = _plot(title, "The band is the 95% interval, and the dashed line is chance.")
    axes.plot(x, [test["balanced_accuracy"] for test in tests.values()], "o-", color=COLOURS[0])
    low, high = zip(*(test["interval"] for test in tests.values()), strict=True)
    axes.fill_between(x, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
    axes.axhline(100 / classes, color="0.5", linestyle="--")
    axes.set(xlabel=label, ylabel=PERCENT)
    axes.tick_params("x", labelrotation=90 * (sum(len(str(one)) for one in x) > 60))
    return plot


def _reliability_plot(trust: Figures) -> Plot:
    plot, axes = _plot("Calibration", "A dot's area is its share of the readings. The diagonal is ideal.", (4.2, 4.2))
    axes.plot([0, 1], [0, 1], color="0.5", linestyle="--")
    for (name, one), colour in zip(trust.items(), COLOURS, strict=False):
        claimed, found, share = np.transpose(one["reliability"])
        axes.plot(claimed, found, color=colour, label=name)
        axes.scatter(claimed, found, 400 * share, color=colour)
    axes.set(xlabel="probability of the likeliest class", ylabel="share right")
    axes.legend(frameon=False, loc="lower right")
    return plot


def _perplexity_plot(channel: str, curves: Figures) -> Plot:
    plot, axes = _plot(f"Normalised perplexity against M, {channel}")
    for unit, own, colour in zip(("frames", "segments"), (axes, axes.twinx()), COLOURS, strict=False):
        own.plot(list(curves[unit]), list(curves[unit].values()), "o-", color=colour)
        own.set_ylabel(f"over {unit}", color=colour)
    axes.set_xlabel("patterns, M")
    return plot
