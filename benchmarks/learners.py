"""Each gesture learner and each reader of gesture files, beside the fastest library that does the same."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum
from pgmpy.causal_discovery import PC, ExpertKnowledge
from pgmpy.readwrite import BIFReader, NETReader
from pympi.Elan import Eaf
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import OneHotEncoder

from agent.files import read_text
from agent.planner.gnetic.vocabulary import AVERAGE, CHOICES
from agent.planner.planner import Planner
from agent.training.gestures.corpus.elan.eaf import read_eaf
from agent.training.gestures.corpus.elan.export import read_export
from agent.training.gestures.corpus.reading import read_corpus, vocabulary
from agent.training.gestures.learning.em import fit_tables, frequencies
from agent.training.gestures.learning.learners import Learner, LearnerOptions
from agent.training.gestures.networks.bif import read_bif
from agent.training.gestures.networks.exporting import export_network
from agent.training.gestures.networks.hugin import read_net
from benchmarks.timing import Result, python, race

SITUATION = ["shape", "subparts", "symmetry", "position", "goal", "thematization", "last_handedness"]
LATER = list(CHOICES[1:])
ROUNDS = 2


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
        learners = [pyagrum.BNLearner(str(path)) for _ in range(ROUNDS)]  # new ones, since each caches its scores
        for learner in learners:
            learner.setNumberOfThreads(1)
            for arc in forbidden:
                learner.addForbiddenArc(*arc)
            choose(learner.useScoreBIC().useSmoothingPrior(0.01))
        return lambda: learners.pop().learnBN()

    def pc() -> object:
        knowledge = ExpertKnowledge(forbidden_edges=forbidden)
        options = {"expert_knowledge": knowledge, "enforce_expert_knowledge": True, "show_progress": False}
        return PC("stable", "chi_square", max_cond_vars=3, **options).fit(frame)

    def regression() -> None:
        for i, choice in enumerate(LATER):
            features = OneHotEncoder().fit_transform(frame[SITUATION + LATER[:i]])
            search = LogisticRegressionCV(l1_ratios=[0], scoring="neg_log_loss", use_legacy_attributes=False)
            search.fit(features, frame[choice])

    order = list(range(frame.shape[1]))
    return {
        "k2": ("pyAgrum's K2, in C++", agrum(lambda learner: learner.useK2(order))),
        "mcmc": (
            "a floor: pyAgrum's tabu search, which samples nothing",
            agrum(lambda learner: learner.useLocalSearchWithTabuList()),
        ),
        "pc": ("pgmpy's PC, without the tables", pc),
        "pooled": ("a simpler model: scikit-learn's LogisticRegressionCV, with no pairs", regression),
    }


def learners(folder: Path) -> Iterator[Result]:
    path = folder / "corpus.csv"
    for count in (500, 10_000):
        frame = sampled(count)
        frame.to_csv(path, index=False)
        cases, known = read_corpus(path).cases, vocabulary()
        for name, (peer, theirs) in peers(path, frame).items():
            times = race(lambda c=cases, n=name: Learner(c, LearnerOptions(n)).style(AVERAGE), theirs, rounds=ROUNDS)
            yield Result(f"{name}, {count:,} rows", times[0], peer, times[1])
        times = race(partial(read_corpus, path, None, known), partial(pyagrum.BNLearner, str(path)), rounds=ROUNDS)
        yield Result(f"Reading a corpus of {count:,} rows", times[0], "pyAgrum's reader, in C++", times[1])

    train = python("-m", "agent", "train", "gestures", path, "--out", folder / "model", "--learner", "k2", "--force")
    script = "import pyagrum, sys; learner = pyagrum.BNLearner(sys.argv[1]); learner.useK2(list(range(10)))"
    script += "; pyagrum.saveBN(learner.useScoreBIC().useSmoothingPrior(0.01).learnBN(), sys.argv[2], True)"
    times = race(train, python("-c", script, path, folder / "learned.bif"), rounds=ROUNDS)
    yield Result("`train gestures` by K2, 10,000 rows, from start to exit", times[0], "a pyAgrum script", times[1])


def em(folder: Path) -> Iterator[Result]:
    complete = sampled(500)
    holed = complete.mask(np.random.default_rng(0).random(complete.shape) < 0.1)
    holed.to_csv(folder / "holed.csv", index=False)
    cases, theirs = read_corpus(folder / "holed.csv").cases, pyagrum.BNLearner(holed.fillna("?"), ["?"])
    parents = {"technique": ["goal", "shape"], "handedness": ["technique", "position"], "handshape": ["technique"]}
    graph = pyagrum.DAG()
    graph.addNodes(holed.shape[1])
    for choice, names in parents.items():
        for name in names:
            graph.addArc(theirs.idFromName(name), theirs.idFromName(choice))
    theirs.useSmoothingPrior(0.01).useEM(1e-4)
    ours = partial(fit_tables, cases, parents, frequencies(cases))
    times = race(ours, partial(theirs.learnParameters, graph), rounds=ROUNDS)
    yield Result("EM, 500 rows, a tenth of the cells missing", times[0], "pyAgrum's EM", times[1])


def elan_readers(folder: Path) -> Iterator[Result]:
    """Both sides give every annotation with its times."""

    def pympi(path: Path) -> object:
        eaf = Eaf(path)
        return [eaf.get_annotation_data_for_tier(name) for name in eaf.get_tier_names()]

    def pandas(path: Path) -> object:
        tiers = pd.read_csv(path, sep="\t", header=None).groupby(0)
        return [sorted(zip(*(tier[i].tolist() for i in (2, 3, 5)), strict=True)) for _, tier in tiers]

    for count in (200, 20_000):
        eaf, lines = Eaf(), []
        for tier in ("Right", "Left"):
            eaf.add_tier(tier)
            for start in range(0, 500 * count, 1000):
                eaf.add_annotation(tier, start, start + 800, "stroke")
                lines.append(f"{tier}\tP1\t{start}\t{start + 800}\t800\tstroke\n")
        eaf.to_file(path := folder / f"{count}.eaf")
        times = race(partial(read_eaf, path), partial(pympi, path), rounds=ROUNDS)
        yield Result(f"Reading an .eaf file of {count:,} annotations", times[0], "pympi-ling", times[1])
        (path := folder / f"{count}.txt").write_text("".join(lines))
        bare = partial(pd.read_csv, path, sep="\t", header=None)
        times = race(partial(read_export, path), partial(pandas, path), bare, rounds=ROUNDS)
        what = f"Reading ELAN's export of {count:,} lines"
        yield Result(what, times[0], "pandas, into tiers of annotations", times[1])
        yield Result(what, times[0], "a floor: pandas, as a bare table", times[2])


def network_readers(folder: Path) -> Iterator[Result]:
    """The small network is one that pyAgrum writes, and the large one is the shipped `average`."""
    small = pyagrum.fastBN("role{a|b|c}->handedness{rh|lh}<-shape{box|U}")
    for suffix, ours, pgmpy_reader in ((".net", read_net, NETReader), (".bif", read_bif, BIFReader)):
        pyagrum.saveBN(small, str(folder / f"small{suffix}"))
        export_network(Planner().styles.network(AVERAGE), folder / f"large{suffix}")
        for path in (folder / f"small{suffix}", folder / f"large{suffix}"):
            what = f"Reading a {suffix} file of {path.stat().st_size / 1000:,.1f} kB"
            theirs = partial(pyagrum.loadBN, str(path))
            times = race(lambda read=ours, path=path: read(read_text(path)), theirs, rounds=ROUNDS)
            yield Result(what, times[0], "pyAgrum's loadBN, in C++", times[1])
            if path.stem == "large":
                yield Result(what, times[0], "pgmpy's reader", race(partial(pgmpy_reader, str(path)), rounds=1)[0])


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for part in (learners, em, elan_readers, network_readers):
            yield from part(Path(folder))
