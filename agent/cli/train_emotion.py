"""`gesture-agent train emotion`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Classes, Fps, Labels, Mapping, Out, Scale, Seed
from agent.errors import UserError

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
    fps: Fps = None,
    mapping: Mapping = None,
) -> None:
    """Train the emotion model on labelled motion, or adapt one to a person."""
    if model and not adapt:
        raise UserError("--model names the model to adapt: add --adapt, or leave it out")
    out.mkdir(parents=True, exist_ok=True)

    from agent.sensing.model import EmotionModel
    from agent.training.emotion import adapt as adaptation
    from agent.training.emotion.corpus import UNRATED, read_corpus
    from agent.training.emotion.fit import fit
    from agent.training.emotion.performer import save_performer

    corpus = read_corpus(labels, classes, scale=scale, fps=fps, mapping=mapping)
    trained = adaptation.adapt(EmotionModel.load(model), corpus) if adapt else fit(corpus, seed)
    if credit:
        trained.manifest.data["adapted_credit" if adapt else "credit"] = credit
    trained.save(out)
    if performer:
        save_performer(corpus, trained, out)
    unplaced = [name for name, place in corpus.classes.items() if place == (0, 0) and name != "neutral"]
    if unplaced and corpus.coordinates == UNRATED:
        log.warning("%s stand at activation 0, valence 0: add those columns to place them", ", ".join(unplaced))
    print(f"{out}: {', '.join(trained.manifest.classes)}, from {len(corpus.recordings)} recordings")
    if not adapt:
        right, chance = float(trained.manifest.scores["calibration_balanced_accuracy"]), 1 / len(corpus.classes)
        print(f"{right:.0%} right on motion that was held out for calibration; chance is {chance:.0%}")
        if right < chance + NEAR_CHANCE:
            log.warning("that is near chance, so it will seldom show a label: add motion, or --adapt the shipped model")
