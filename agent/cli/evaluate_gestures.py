"""`gesture-agent evaluate gestures`."""

import sys
from typing import Annotated

import typer

from agent.cli.options import Force, Json, Model, Report, Seed
from agent.cli.train_gestures import CorpusPath, LearnerName, Level, Tiers

Folds = Annotated[
    list[str] | None,
    typer.Option(
        metavar="N|loo|speaker",
        help="N folds by group, leave one out, or leave one speaker out. Repeatable. Default: 5 and speaker.",
    ),
]
Learners = Annotated[list[LearnerName] | None, typer.Option(case_sensitive=False, help="Repeatable. Default: all.")]


def command(
    corpus: CorpusPath,
    folds: Folds = None,
    learner: Learners = None,
    tiers: Tiers = None,
    level: Level = 0.01,
    seed: Seed = 0,
    model: Model = None,
    json: Json = False,
    report: Report = None,
    force: Force = False,
) -> None:
    """Cross-validate the learners on a gesture corpus, and score the rules against its form columns."""
    from agent.messages.wire import to_json
    from agent.planner.planner import Planner
    from agent.training.gestures.corpus.cases import SPEAKER
    from agent.training.gestures.corpus.reading import read_corpus, vocabulary
    from agent.training.gestures.evaluation.rule_scores import score_rules
    from agent.training.gestures.evaluation.tables import accuracy_table, rule_table
    from agent.training.gestures.evaluation.validation import cross_validate, split
    from agent.training.gestures.learning.learners import LearnerOptions
    from agent.training.report import print_tables, write_page

    data = read_corpus(corpus, tiers, vocabulary(model))
    several = len(data.cases.states[SPEAKER]) > 1
    splits = [split(data, how, seed) for how in folds or (["5", SPEAKER] if several else ["5"])]
    learners = [LearnerOptions(name.value, level, seed) for name in dict.fromkeys(learner or LearnerName)]
    rules = score_rules(data, Planner(model).formulator)
    validations = [cross_validate(data.cases, one, learners) for one in splits]
    tables = [*map(accuracy_table, validations), *([rule_table(rules)] if rules else [])]
    if json:
        counts = {"rows": len(data.cases), "blank_rows": data.blank_rows}
        results = counts | {"default_learner": "pooled", "validations": validations, "rules": rules}
        sys.stdout.buffer.write(to_json(results) + b"\n")
    else:
        print_tables(tables)
    if report:
        from agent.training.gestures.evaluation.drawings import network_plots

        write_page(report, f"Gesture networks for {corpus.name}", [*tables, *network_plots(data.cases, learners)])
