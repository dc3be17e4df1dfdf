"""Decides who is left out of training together. Nothing that is fitted ever sees them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from agent.errors import UserError
from agent.training.emotion.corpus import Corpus
from agent.training.emotion.workers import HERE, Workers

Result = TypeVar("Result")

MOST_SINGLE_FOLDS, GROUPS = 20, 8


class Fold(NamedTuple):
    name: str
    train: Corpus
    test: Corpus


def by_subject(corpus: Corpus, subjects: Sequence[str], grouped: bool = True) -> list[Fold]:
    """Gives a fold for each of these subjects, or GROUPS folds of several if they are many and `grouped`."""
    if len(corpus.subjects) < 2:
        raise UserError("leaving a subject out needs two subjects or more: check the `subject` column")
    if len(subjects) <= MOST_SINGLE_FOLDS or not grouped:
        return [Fold(subject, *corpus.split(subject)) for subject in subjects]
    # Those who show the most classes are dealt out first, so that no fold takes many of them.
    dealt = sorted(subjects, key=lambda name: -len({one.label for one in corpus.recordings if one.subject == name}))
    return [_fold(corpus, ", ".join(dealt[n::GROUPS]), dealt[n::GROUPS]) for n in range(GROUPS)]


def by_corpus(corpus: Corpus, names: Iterable[str]) -> list[Fold]:
    """Someone who is in two corpora is left out of both."""
    folds = [_fold(corpus, name, only(corpus, name).subjects) for name in names]
    return [fold._replace(test=only(fold.test, fold.name)) for fold in folds]


def only(corpus: Corpus, name: str) -> Corpus:
    own = [one for one in corpus.recordings if one.corpus.casefold() == name.casefold()]
    if not own:
        known = sorted({one.corpus for one in corpus.recordings} - {""})
        raise UserError(
            f"no row's `corpus` is {name}: " + (f"name one of {', '.join(known)}" if known else "add that column")
        )
    return replace(corpus, recordings=own)


def _fold(corpus: Corpus, name: str, subjects: Sequence[str]) -> Fold:
    others = [one for one in corpus.recordings if one.subject not in subjects]
    own = [one for one in corpus.recordings if one.subject in subjects]
    return Fold(name, replace(corpus, recordings=others), replace(corpus, recordings=own))


def run_folds(
    folds: Sequence[Fold], step: Callable[..., Result], *arguments: object, workers: Workers = HERE
) -> list[Result]:
    """Runs `step(training corpus, test corpus, *arguments)` for each fold."""
    return workers.map("Fitting the folds", _run_fold, folds, step, arguments)


def _run_fold(fold: Fold, step: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
    try:
        return step(fold.train, fold.test, *arguments)
    except UserError as error:
        raise UserError(f"with {fold.name} left out, {error}") from None
