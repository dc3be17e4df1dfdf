"""Cross-validation of the four choices, through the planner's own inference (Bergmann & Kopp, Table 3)."""

import msgspec
import numpy as np

from agent.errors import UserError
from agent.planner.gnetic.network import Network
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
from agent.training.gestures.corpus.cases import MISSING, SPEAKER, Cases, Codes, Corpus
from agent.training.gestures.learning.em import frequencies
from agent.training.gestures.learning.learners import Learner, Settings
from agent.training.progress import progress

TOTAL = "total"

Accuracy = dict[str, float]  # per cent, for each choice and for all of them together


class Validation(msgspec.Struct):
    """`accuracy` is by learner, then `individual` or `combined`. The baselines are fitted inside the folds too."""

    split: str
    folds: int
    cases: dict[str, int]
    chance: Accuracy
    commonest: Accuracy
    accuracy: dict[str, dict[str, Accuracy]]


def split(corpus: Corpus, folds: str, seed: int) -> tuple[str, Codes]:
    """A description, and each row's fold. `folds` is a number, `loo` or `speaker`. A row in no fold only trains."""
    groups = np.unique(corpus.groups, return_inverse=True)[1]
    if folds == SPEAKER:
        description, fold = "leave one speaker out", corpus.cases.codes[SPEAKER]
    elif folds == "loo":
        description, fold = "leave one group out" if groups.max() + 1 < len(groups) else "leave one out", groups
    elif folds.isdecimal() and len(folds) < 7 and int(folds) > 1:
        count = min(int(folds), groups.max() + 1)
        description, fold = f"{count} folds by group", np.random.default_rng(seed).permutation(groups.max() + 1) % count
        fold = fold[groups]
    else:
        raise UserError(f"--folds is {folds!r}: give a number from 2 up, `loo` or `speaker`")
    if fold.max() < 1:
        raise UserError(f"cannot validate with one {SPEAKER if folds == SPEAKER else 'group'}: the corpus needs more")
    return description, fold


def cross_validate(cases: Cases, description: str, fold: Codes, learners: list[Settings]) -> Validation:
    """Each choice is predicted from the situation and the network's own earlier choices."""
    truth = {choice: np.where(fold == MISSING, MISSING, cases.codes[choice]) for choice in cases.choices}
    truth = {choice: codes for choice, codes in truth.items() if (codes != MISSING).any()}
    speakers = cases.codes[SPEAKER]
    individual = speakers.max() > 0 and fold is not speakers
    kinds = ["individual", "combined"] if individual else ["combined"]
    commonest = {choice: np.zeros(len(cases), np.intp) for choice in cases.choices}
    guesses = {s.learner: {kind: {c: g.copy() for c, g in commonest.items()} for kind in kinds} for s in learners}
    for held_out in progress(range(fold.max() + 1), description):
        training, tested = cases.take(fold != held_out), np.flatnonzero(fold == held_out)
        for choice, guess in commonest.items():
            guess[tested] = frequencies(training)[choice].argmax()
        for settings in learners:
            name, learner = settings.learner, Learner(training, settings)
            average = Network(learner.style(AVERAGE))
            _predict(average, cases, tested, guesses[name]["combined"])
            for code in np.unique(speakers[tested]) if individual else ():
                network = average if code == MISSING else Network(learner.style(cases.states[SPEAKER][code]))
                _predict(network, cases, tested[speakers[tested] == code], guesses[name]["individual"])

    counts = {choice: int((codes != MISSING).sum()) for choice, codes in truth.items()}

    def percent(right: dict[str, float]) -> Accuracy:
        shares = {choice: right[choice] / count for choice, count in counts.items()}
        shares[TOTAL] = sum(right.values()) / max(sum(counts.values()), 1)
        return {choice: round(100 * share, 2) for choice, share in shares.items()}

    def score(guess: dict[str, Codes]) -> Accuracy:
        return percent({choice: int((guess[choice] == codes).sum()) for choice, codes in truth.items()})

    return Validation(
        description,
        int(fold.max()) + 1,
        counts,
        percent({choice: count / len(cases.states[choice]) for choice, count in counts.items()}),
        score(commonest),
        {name: {kind: score(guess) for kind, guess in by_kind.items()} for name, by_kind in guesses.items()},
    )


def _predict(network: Network, cases: Cases, rows: Codes, guesses: dict[str, Codes]) -> None:
    for row in rows.tolist():
        known = {name: value for name, value in cases.known(row).items() if name not in (*CHOICES, SPEAKER)}
        for choice, guess in guesses.items():
            best = next(iter(network.posterior(choice, known)))
            guess[row] = cases.states[choice].index(best)
            known[choice] = "true" if choice == "gesture" else best
