"""Cross-validation of the four choices, through the planner's own inference (Bergmann & Kopp, Table 3)."""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from agent.errors import UserError
from agent.planner.gnetic.network import Network
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
from agent.training.gestures.corpus.cases import MISSING, SPEAKER, Cases, Codes, Corpus
from agent.training.gestures.learning.em import frequencies
from agent.training.gestures.learning.learners import Learner, LearnerOptions
from agent.training.progress import progress

TOTAL = "total"
INDIVIDUAL, COMBINED = "individual", "combined"  # each speaker's own network, and `average` for everyone

Accuracy = dict[str, float]  # per cent, for each choice and for all of them together
Guesses = dict[str, Codes]  # each choice's predicted value in each row


class Split(NamedTuple):
    description: str
    fold: Codes  # of each row; a row in none only trains
    by_speaker: bool = False


class Validation(msgspec.Struct):
    """`accuracy` is by learner, then `individual` or `combined`. The baselines are fitted inside the folds too."""

    split: str
    folds: int
    cases: dict[str, int]
    chance: Accuracy
    commonest: Accuracy
    accuracy: dict[str, dict[str, Accuracy]]


def split(corpus: Corpus, folds: str, seed: int) -> Split:
    """Divides the rows into folds. `folds` is a number, `loo` or `speaker`."""
    names, groups = np.unique(corpus.groups, return_inverse=True)
    if folds == SPEAKER:
        made = Split("leave one speaker out", corpus.cases.codes[SPEAKER], by_speaker=True)
    elif folds == "loo":
        made = Split("leave one group out" if len(names) < len(groups) else "leave one out", groups)
    elif folds.isdecimal() and len(folds) < 7 and int(folds) > 1:
        count = min(int(folds), len(names))
        fold_of_group = np.random.default_rng(seed).permutation(len(names)) % count
        made = Split(f"{count} folds by group", fold_of_group[groups])
    else:
        raise UserError(f"--folds is {folds!r}: give a number from 2 up, `loo` or `speaker`")
    if made.fold.max() < 1:
        raise UserError(f"cannot validate with one {SPEAKER if made.by_speaker else 'group'}: the corpus needs more")
    return made


def cross_validate(cases: Cases, split: Split, learners: list[LearnerOptions]) -> Validation:
    """Predicts each held-out choice from the situation and the network's own earlier choices."""
    speakers = cases.codes[SPEAKER]
    individual = speakers.max() > 0 and not split.by_speaker
    variants = [INDIVIDUAL, COMBINED] if individual else [COMBINED]
    commonest = _no_guesses(cases)
    guesses = {options.learner: {variant: _no_guesses(cases) for variant in variants} for options in learners}
    folds = int(split.fold.max()) + 1
    for held_out in progress(range(folds), split.description):
        training, tested = cases.take(split.fold != held_out), np.flatnonzero(split.fold == held_out)
        shares = frequencies(training)
        for choice, guess in commonest.items():
            guess[tested] = shares[choice].argmax()
        for options in learners:
            learner, own_guesses = Learner(training, options), guesses[options.learner]
            average = Network(learner.style(AVERAGE))
            _predict(average, cases, tested, own_guesses[COMBINED])
            for speaker in np.unique(speakers[tested]) if individual else ():
                network = average if speaker == MISSING else Network(learner.style(cases.states[SPEAKER][speaker]))
                _predict(network, cases, tested[speakers[tested] == speaker], own_guesses[INDIVIDUAL])

    scored = {choice: (cases.codes[choice] != MISSING) & (split.fold != MISSING) for choice in cases.choices}
    counts = {choice: int(rows.sum()) for choice, rows in scored.items() if rows.any()}

    def accuracy(guess: Guesses) -> Accuracy:
        right = {choice: int((guess[choice] == cases.codes[choice])[scored[choice]].sum()) for choice in counts}
        return _percent(right, counts)

    return Validation(
        split=split.description,
        folds=folds,
        cases=counts,
        chance=_percent({choice: count / len(cases.states[choice]) for choice, count in counts.items()}, counts),
        commonest=accuracy(commonest),
        accuracy={name: {variant: accuracy(own[variant]) for variant in variants} for name, own in guesses.items()},
    )


def _no_guesses(cases: Cases) -> Guesses:
    return {choice: np.full(len(cases), MISSING, np.intp) for choice in cases.choices}


def _percent(right: Mapping[str, float], counts: dict[str, int]) -> Accuracy:
    shares = {choice: right[choice] / count for choice, count in counts.items()}
    shares[TOTAL] = sum(right.values()) / max(sum(counts.values()), 1)
    return {choice: round(100 * share, 2) for choice, share in shares.items()}


def _predict(network: Network, cases: Cases, rows: Codes, guesses: Guesses) -> None:
    for row in rows.tolist():
        known = {name: value for name, value in cases.known(row).items() if name not in (*CHOICES, SPEAKER)}
        for choice, guess in guesses.items():
            best = next(iter(network.posterior(choice, known)))
            guess[row] = cases.states[choice].index(best)
            known[choice] = "true" if choice == "gesture" else best  # the later choices are scored on gestures only
