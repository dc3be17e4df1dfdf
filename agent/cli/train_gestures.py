"""`gesture-agent train gestures`."""

import enum
import logging
from pathlib import Path
from typing import Annotated

import typer

from agent.cli.options import Out, Seed

log = logging.getLogger(__name__)

TABLES = {"shape": "shapes.csv", "handshape": "depictions.csv"}


class LearnerName(enum.StrEnum):
    pooled = "pooled"
    k2 = "k2"
    mcmc = "mcmc"
    pc = "pc"
    npc = "npc"


CorpusPath = Annotated[Path, typer.Argument(metavar="CORPUS", help="A CSV table, an ELAN file or a folder of them.")]
Tiers = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Which ELAN tier is which column.")]
Level = Annotated[float, typer.Option(min=1e-9, max=0.5, help="The significance level of PC's and NPC's tests.")]


def command(
    corpus: CorpusPath,
    out: Out,
    learner: Annotated[LearnerName, typer.Option(case_sensitive=False, help="How to learn.")] = LearnerName.pooled,
    tiers: Tiers = None,
    level: Level = 0.01,
    seed: Seed = 0,
) -> None:
    """Learn a network for each speaker of a gesture corpus, and `average` for all of them combined."""
    from agent.planner.gnetic.learned import Manifest, save_learned
    from agent.planner.gnetic.speakers import listed
    from agent.planner.gnetic.vocabulary import AVERAGE
    from agent.training.gestures.corpus import read_corpus, vocabulary
    from agent.training.gestures.learners import Learner, Settings
    from agent.training.progress import progress

    model = out if any((out / name).exists() for name in TABLES.values()) else None
    data = read_corpus(corpus, tiers, model)
    cases = data.cases
    fitted = Learner(cases, Settings(learner.value, level, seed))
    manifest = Manifest(
        source=f"Learned from {corpus.name}. A choice that it lacks comes from the model-authored `average`.",
        settings={"learner": learner.value, "level": level, "seed": seed, "rows": len(cases)},
        unused=data.unused,
    )
    styles = {}
    for speaker in progress([AVERAGE, *fitted.speakers], "Speakers"):
        styles[speaker] = fitted.style(speaker)
        manifest.links[speaker] = fitted.links(speaker, styles[speaker])
    save_learned(out, manifest, styles)
    log.info("Learned %s from %d rows into %s.", ", ".join(cases.choices), len(cases), out)
    log.info("Speakers: %s", ", ".join(styles))
    for name, known in vocabulary(model).items():
        if not name.startswith("last_") and (new := [v for v in cases.states.get(name, ()) if v not in known]):
            advice = f"add them to {TABLES[name]} for the post-check to judge them" if name in TABLES else None
            advice = advice or f"only `evidence` can give them, since requests say {', '.join(known)}"
            log.info("`%s` has new values (%s): %s", name, listed(new), advice)
