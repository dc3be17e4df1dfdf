"""The evaluation of the live model: one is fitted for each fold, and tested on those left out of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.errors import UserError
from agent.sensing.model import EmotionModel
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.evaluation.figures import Figures, summarise
from agent.training.emotion.evaluation.folds import Fold, run_folds
from agent.training.emotion.evaluation.protocol import LEAST_UNTAUGHT_S, TAUGHT_S, TESTS, run_test
from agent.training.emotion.examples.people import PersonExamples, describe_people
from agent.training.emotion.fitting.adapt import in_classes_of
from agent.training.emotion.fitting.fit import fit
from agent.training.emotion.workers import Workers


@dataclass(frozen=True)
class Plan:
    shuffles: int
    seed: int = 0
    tests: Sequence[str] = tuple(TESTS)
    without: Sequence[str] = ()  # parts of the model


def cross_validate(corpus: Corpus, folds: Sequence[Fold], plan: Plan, workers: Workers) -> Figures:
    people = describe_people(corpus, plan.seed, workers)
    models = run_folds(folds, _fit, people, plan, workers=workers)
    return _test([(model, fold.test) for model, fold in zip(models, folds, strict=True)], plan, workers)


def try_model(model: EmotionModel, corpus: Corpus, plan: Plan, workers: Workers) -> Figures:
    """Tests a model that is already trained. It may have been trained on these people."""
    return _test([(model, in_classes_of(model, corpus))], plan, workers) | {"given_model": True}


def _fit(train: Corpus, _: Corpus, people: Sequence[PersonExamples], plan: Plan) -> EmotionModel:
    return fit(train, people, plan.seed, plan.without)


def _test(pairs: Sequence[tuple[EmotionModel, Corpus]], plan: Plan, workers: Workers) -> Figures:
    jobs = [
        (test, model, corpus.split(subject)[1].recordings)
        for model, corpus in pairs
        for subject in corpus.subjects
        for test in plan.tests
    ]
    results = workers.map("Testing", run_test, jobs, plan.shuffles, plan.seed)
    if not any(result.readings or result.tallies for result in results):
        if not plan.shuffles:
            raise UserError(f"--shuffles 0 skips the tests that were chosen, {', '.join(plan.tests)}: give 1 or more")
        raise UserError(
            f"nobody has the {TAUGHT_S + LEAST_UNTAUGHT_S} s of every class that the `teaching` test needs: "
            "add motion, or choose other --tests"
        )
    return summarise(results, list(pairs[0][0].manifest.classes))
