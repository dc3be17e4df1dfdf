"""Learns the speakers of a corpus into a model folder, and says what was learned."""

import logging
from pathlib import Path

from agent.models import SHIPPED
from agent.planner.gnetic.learned import SpeakersManifest
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import AVERAGE, States
from agent.tables import clean
from agent.training.gestures.corpus.cases import SPEAKER
from agent.training.gestures.corpus.reading import read_corpus
from agent.training.gestures.folder import TABLES, ModelFolder
from agent.training.gestures.learning.learners import Learner, LearnerOptions
from agent.training.progress import progress

log = logging.getLogger(__name__)


def learn_speakers(corpus: Path, tiers: Path | None, options: LearnerOptions, out: Path, force: bool) -> None:
    folder = ModelFolder(out)
    data = read_corpus(corpus, tiers, folder.known_states())
    cases = data.cases
    speakers = list(cases.states[SPEAKER])
    keeps_average = bool(speakers and folder.holding([AVERAGE]) and not force)
    if not keeps_average:
        speakers.insert(0, AVERAGE)
    folder.check_replaceable(speakers, force)
    replaced = folder.holding(speakers)

    fitted = Learner(cases, options)
    about = SpeakersManifest(
        source=f"Learned from {clean(corpus.name)} by `{options.learner}`: {listed(speakers)}.",
        settings={"learner": options.learner, "level": options.level, "seed": options.seed, "rows": len(cases)},
        unused=data.unused,
    )
    styles = {}
    for speaker in progress(speakers, "Speakers"):
        styles[speaker] = fitted.style(speaker)
        about.links[speaker] = fitted.links(speaker, styles[speaker])
    folder.add(styles, about, force)

    log.info("Learned %s from %d rows into %s.", ", ".join(cases.choices), len(cases), out)
    log.info("Speakers: %s", ", ".join(styles))
    if replaced:
        log.info("Replaced: %s", listed(replaced))
    if kept := [name for name in folder.speakers if name not in styles]:
        log.info("Kept as they were: %s", listed(kept))
    if keeps_average:
        log.info("For an `average` of everyone, train on all the rows in one corpus, with --force.")
    _report_corrections(cases.states, fitted)
    _point_out_new_values(cases.states, folder)


def _report_corrections(states: States, fitted: Learner) -> None:
    for choice, columns in fitted.follow_ups.items():
        for column in columns:
            log.warning(
                "`%s` is no evidence for `%s`, because whether it is filled in follows from that choice. "
                "If it is known beforehand, write a value such as `none` in its empty cells.",
                *(column, choice),
            )
    for speaker, gaps in fitted.gaps.items():
        for choice, learned, observed in gaps:
            worst = abs(learned - observed).argmax()
            log.info(
                "%s: `%s` is %s in %.0f%% of the rows, but was in %.0f%% as first learned, so its odds were shifted.",
                *(speaker, choice, states[choice][worst], 100 * observed[worst], 100 * learned[worst]),
            )


def _point_out_new_values(states: States, folder: ModelFolder) -> None:
    for name, known in folder.planner_states.items():
        new = [value for value in states.get(name, ()) if value not in known]
        if not new or name.startswith("last_"):
            continue
        if name in TABLES:
            table = folder.path / TABLES[name]
            start = "" if table.exists() else f" (start it as a copy of {SHIPPED / TABLES[name]})"
            advice = f"add them to {table}{start} for the post-check to judge them"
        else:
            advice = f"only `evidence` can give them, since requests say {', '.join(known)}"
        log.info("`%s` has new values (%s): %s", name, listed(new), advice)
