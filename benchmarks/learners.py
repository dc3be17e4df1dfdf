"""Each gesture learner, structure and tables, beside the fastest library that has it."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum
from pgmpy.causal_discovery import PC, ExpertKnowledge
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import OneHotEncoder

from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
from agent.planner.planner import Planner
from agent.training.gestures.corpus.reading import read_corpus, vocabulary
from agent.training.gestures.learning.em import fit_tables, frequencies
from agent.training.gestures.learning.learners import Learner, Settings
from agent.training.gestures.networks.exporting import export_network
from agent.training.gestures.networks.importing import import_network
from benchmarks.timing import Result, python, race

SITUATION = ["shape", "subparts", "symmetry", "position", "goal", "thematization", "last_handedness"]
LATER = list(CHOICES[1:])


def sampled(count: int) -> pd.DataFrame:
    """Gestures drawn from the shipped `average`. Only the time that they take to learn is of interest."""
    network, random = Planner().styles.network(AVERAGE), np.random.default_rng(count)
    codes: dict[str, Any] = {}
    for name in sorted(network.parents, key=lambda name: CHOICES.index(name) if name in CHOICES else -1):
        rows = network.tables[name][tuple(codes[parent] for parent in network.parents[name])]
        codes[name] = (rows.cumsum(-1)[..., :-1] < random.random((count, 1))).sum(-1)
    return pd.DataFrame({name: np.array(network.states[name])[codes[name]] for name in SITUATION + LATER})


def peers(path: Path, frame: pd.DataFrame) -> dict[str, tuple[str, Callable[[], object]]]:
    """The libraries get the same three constraints. Reading the table is left out for both sides."""
    forbidden = [(a, b) for a in frame for b in SITUATION if a != b]
    forbidden += [(a, b) for i, a in enumerate(LATER) for b in LATER[:i]]

    def agrum(choose: Callable[[Any], object]) -> Callable[[], object]:
        learners = [pyagrum.BNLearner(str(path)) for _ in range(3)]  # one each round, since each caches its scores
        for learner in learners:
            learner.setNumberOfThreads(1)
            for arc in forbidden:
                learner.addForbiddenArc(*arc)
            choose(learner.useScoreBIC().useSmoothingPrior(0.01))
        waiting = iter(learners)
        return lambda: next(waiting).learnBN()

    def pc() -> object:
        knowledge = ExpertKnowledge(forbidden_edges=forbidden)
        return PC("stable", "chi_square", max_cond_vars=3, expert_knowledge=knowledge, show_progress=False).fit(frame)

    def regression() -> None:
        for i, choice in enumerate(LATER):
            features = OneHotEncoder().fit_transform(frame[SITUATION + LATER[:i]])
            search = LogisticRegressionCV(l1_ratios=[0], scoring="neg_log_loss", use_legacy_attributes=False)
            search.fit(features, frame[choice])

    return {
        "k2": (
            "pyAgrum's K2, in C++, set up beforehand",
            agrum(lambda learner: learner.useK2(list(range(frame.shape[1])))),
        ),
        "mcmc": (
            "not like for like: pyAgrum's tabu search, which samples nothing",
            agrum(lambda learner: learner.useLocalSearchWithTabuList()),
        ),
        "pc": ("pgmpy's PC, structure only", pc),
        "npc": ("pgmpy's PC, structure only (it has no NPC)", pc),
        "pooled": ("scikit-learn's LogisticRegressionCV, no pairs", regression),
    }


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.csv")
        for count in (500, 10_000):
            frame = sampled(count)
            frame.to_csv(path, index=False)
            cases = read_corpus(path).cases
            for name, (peer, theirs) in peers(path, frame).items():
                times = race(lambda c=cases, n=name: Learner(c, Settings(n)).style(AVERAGE), theirs, rounds=2)
                yield Result(f"{name}, {count:,} rows", times[0], peer, times[1])

        train = python("-m", "agent", "train", "gestures", path, "--out", folder)
        evaluate = python("-m", "agent", "evaluate", "gestures", path)
        *commands, floor = race(train, evaluate, python("-c", "import pgmpy.causal_discovery"), rounds=1)
        for name, ours in zip(("`train gestures`", "`evaluate gestures`, all learners"), commands, strict=True):
            yield Result(f"{name}, 10,000 rows, from start to exit", ours, "importing pgmpy's learners", floor)

        holed = sampled(500).mask(np.random.default_rng(0).random((500, frame.shape[1])) < 0.1)
        holed.to_csv(path, index=False)
        cases, theirs = read_corpus(path).cases, pyagrum.BNLearner(holed.fillna("?"), ["?"])
        parents = {"technique": ["goal", "shape"], "handedness": ["technique", "position"], "handshape": ["technique"]}
        graph = pyagrum.DAG()
        graph.addNodes(holed.shape[1])
        for choice, names in parents.items():
            for name in names:
                graph.addArc(theirs.idFromName(name), theirs.idFromName(choice))
        theirs.useSmoothingPrior(0.01).useEM(1e-4)
        times = race(lambda: fit_tables(cases, parents, frequencies(cases)), lambda: theirs.learnParameters(graph))
        yield Result("EM, 500 rows, a tenth of the cells missing", times[0], "pyAgrum's EM", times[1])

        for file in (Path(folder, "average.net"), Path(folder, "average.bif")):
            export_network(Planner().styles.network(AVERAGE), file)
            times = race(
                lambda f=file: import_network(f, vocabulary()), lambda f=file: pyagrum.loadBN(str(f)), rounds=2
            )
            yield Result(f"Importing {file.name}", times[0], "pyAgrum's loadBN", times[1])
