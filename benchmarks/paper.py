"""The paper's evaluation: the SVM's tuning beside a grid search, and ACA and the command beside floors."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.svm import SVC

from agent.training.emotion.examples.pieces import unbroken
from agent.training.emotion.paper import aca
from agent.training.emotion.paper.tuning import MARGINS, SIGMAS, tune
from benchmarks.timing import Result, python, race
from tests.motion.takes import performer
from tests.training.emotion.paper.corpora import write_corpus


def measure() -> Iterator[Result]:
    rng = np.random.default_rng(0)
    grid = {"C": MARGINS, "gamma": [sigma**-2 for sigma in SIGMAS]}
    for count in (100, 900):
        labels, subjects = rng.integers(3, size=count + 1), [str(n % 5) for n in range(count)]
        x = (rng.normal(size=(count + 1, 144)) + 0.1 * labels[:, None]) / 17
        search = GridSearchCV(SVC(class_weight="balanced"), grid, scoring="balanced_accuracy", cv=LeaveOneGroupOut())
        ours, theirs = race(
            lambda x=x, y=labels[:-1], s=subjects: tune([euclidean_distances(x, x[:-1], squared=True)], y, s),
            lambda x=x, y=labels[:-1], s=subjects, search=search: search.fit(x[:-1], y, groups=s).predict(x[-1:]),
            rounds=1,
        )
        yield Result(f"Tuning C and sigma, {count} recordings", ours, "GridSearchCV, the whole grid", theirs)

    for seconds in (4, 180):
        run = unbroken(performer(60 * seconds).rows(), "bones")[0].hands
        ours, floor = race(lambda x=run: aca.segment([x], 50), lambda x=run: rbf_kernel(x[:: aca.BLOCK]), rounds=2)
        yield Result(f"ACA, {seconds} s of motion", ours, "its frame kernel alone", floor)

    with tempfile.TemporaryDirectory() as folder:
        path, methods = write_corpus(Path(folder)), ("profile", "low-level", "markov", "graph")
        commands = [python("-m", "agent", "evaluate", "emotion", path, "--jobs", 1, "--method", one) for one in methods]
        *times, floor = race(*commands, python("-c", "import numba, sklearn.svm, sklearn.mixture"), rounds=1)
        for method, ours in zip(methods, times, strict=True):
            yield Result(f"`evaluate emotion --method {method}`, 16 clips", ours, "importing its libraries", floor)
