"""`gesture-agent train gestures`."""

import enum
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Force, Out, Seed


class LearnerName(enum.StrEnum):
    pooled = "pooled"
    k2 = "k2"
    mcmc = "mcmc"
    pc = "pc"
    npc = "npc"


CorpusPath = Annotated[
    Path, typer.Argument(metavar="CORPUS", help="A CSV table, an ELAN file or export, or a folder of those.")
]
Tiers = Annotated[
    Path | None,
    typer.Option(
        "--tiers",
        "--renames",
        metavar="FILE.toml",
        help="Which ELAN tier is which column, and how a corpus's values are renamed.",
    ),
]
Level = Annotated[float, typer.Option(min=1e-9, max=0.5, help="The significance level of PC's and NPC's tests.")]


def command(
    corpus: CorpusPath,
    out: Out,
    learner: Annotated[LearnerName, typer.Option(case_sensitive=False, help="How to learn.")] = LearnerName.pooled,
    tiers: Tiers = None,
    level: Level = 0.01,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Learn a network for each speaker of a gesture corpus, and `average` for all of them combined."""
    from agent.training.gestures.learning.learners import LearnerOptions
    from agent.training.gestures.speakers import learn_speakers

    learn_speakers(corpus, tiers, LearnerOptions(learner.value, level, seed), out, force)
