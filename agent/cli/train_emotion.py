"""`gesture-agent train emotion`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.options import Classes, Force, Labels, Out, Scale, Seed
from agent.cli.reading import Fps, Mapping, Up
from agent.errors import UserError
from agent.files import check_replaceable

if TYPE_CHECKING:
    from agent.sensing.manifest import EmotionManifest
    from agent.sensing.model import EmotionModel

log = logging.getLogger(__name__)

NEAR_CHANCE = 0.1


def command(
    labels: Labels,
    out: Out,
    classes: Classes = None,
    scale: Scale = None,
    seed: Seed = 0,
    adapt: Annotated[bool, typer.Option("--adapt", help="Fit an existing model to one person's examples.")] = False,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="The model to adapt. Default: shipped.")] = None,
    credit: Annotated[str | None, typer.Option(metavar="TEXT", help="The corpus's source, for the manifest.")] = None,
    performer: Annotated[bool, typer.Option("--performer", help="Also fit the demo's synthetic performer.")] = False,
    jobs: Annotated[int, typer.Option(min=1, help="Processes in which to simulate trackers.")] = 1,
    fps: Fps = None,
    mapping: Mapping = None,
    up: Up = None,
    force: Force = False,
) -> None:
    """Train the emotion model on labelled motion, or adapt one to a person."""
    if model and not adapt:
        raise UserError("--model names the model to adapt: add --adapt, or leave it out")
    for part in ["emotion", "performer"][: 1 + performer]:
        check_replaceable(out / part / "manifest.json", force)

    from agent.sensing.model import EmotionModel
    from agent.training.emotion import workers
    from agent.training.emotion.corpus import UNRATED, read_corpus
    from agent.training.emotion.fitting import adapt as adaptation
    from agent.training.emotion.fitting.fit import train
    from agent.training.emotion.fitting.performer import save_performer

    out.mkdir(parents=True, exist_ok=True)
    corpus = read_corpus(labels, classes, scale=scale, fps=fps, mapping=mapping, up=up)
    if adapt:
        trained = adaptation.adapt(EmotionModel.load(model), corpus)
    else:
        trained = train(corpus, seed, workers.local(corpus, jobs))
    if credit:
        trained.manifest.data["adapted_credit" if adapt else "credit"] = credit
    trained.save(out)
    if performer:
        save_performer(corpus, trained, out)
    unplaced = [name for name, place in corpus.classes.items() if place == (0, 0) and name.casefold() != "neutral"]
    if unplaced and corpus.coordinates == UNRATED and not adapt:
        log.warning("%s stand at activation 0, valence 0: add those columns to place them", ", ".join(unplaced))
    print(f"{out}: {', '.join(trained.manifest.classes)}, from {len(corpus.recordings)} recordings")
    if adapt:
        _report_gain(trained.manifest)
    else:
        _report_accuracy(trained.manifest)
        _report_hidden(trained)


def _report_gain(manifest: "EmotionManifest") -> None:
    before, after = (manifest.scores[f"{when}_balanced_accuracy"] for when in ("unadapted", "adapted"))
    print(f"on this person's motion that was held out: {before:.0%} right before adapting, and {after:.0%} after")
    if after <= before:
        log.warning("that is no gain: record more of each class, or keep the model as it was")


def _report_hidden(model: "EmotionModel") -> None:
    thresholds = zip(model.manifest.classes, model.label_rule.thresholds[0, 0], strict=True)
    if hidden := [name for name, threshold in thresholds if threshold > 1]:
        log.warning(
            "%s would be wrong too often, so that label is shown only to people who have taught it: add motion",
            ", ".join(hidden),
        )


def _report_accuracy(manifest: "EmotionManifest") -> None:
    competing = len(manifest.classes) - (manifest.neutral is not None) + manifest.calm_competes
    if competing < 2:
        print("with one emotion beside neutral there is none to tell it from: `evaluate emotion` gives the accuracy")
        return
    right, chance = manifest.scores["calibration_balanced_accuracy"], 1 / competing
    print(f"{right:.0%} right on motion that was held out for calibration; chance is {chance:.0%}")
    if right < chance + NEAR_CHANCE:
        log.warning("that is near chance, so it will seldom show a label: add motion, or --adapt the shipped model")
