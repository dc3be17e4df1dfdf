"""The five learners, against known networks, pgmpy and pyAgrum."""

import numpy as np
import pandas as pd
import pyagrum
import pytest
from pgmpy.ci_tests import ChiSquare
from pgmpy.structure_score import BIC

from agent.planner.gnetic.network import Network
from agent.training.gestures.corpus.reading import read_corpus
from agent.training.gestures.evaluation.validation import cross_validate, split
from agent.training.gestures.learning import structure
from agent.training.gestures.learning.dependence import Family
from agent.training.gestures.learning.em import fit_tables, frequencies
from agent.training.gestures.learning.learners import Learner, LearnerOptions

TRUE_PARENTS = {"gesture": {"goal"}, "technique": {"shape"}, "handedness": {"technique", "position"}}
PAPERS = ["k2", "mcmc", "pc", "npc"]


def with_holes(columns, share):
    random = np.random.default_rng(1)
    return {name: np.where(random.random(len(column)) < share, "", column) for name, column in columns.items()}


@pytest.fixture(scope="module")
def cabb(shared):
    return shared / "data/cabb-handedness.csv"


@pytest.mark.parametrize("missing", [0, 0.15])
@pytest.mark.parametrize("learner", PAPERS)
def test_a_known_network_is_recovered_from_its_samples(sample, write_csv, learner, missing):
    fitted = Learner(read_corpus(write_csv(with_holes(sample(4000), missing))).cases, LearnerOptions(learner))
    style = fitted.style("average")
    assert fitted.links("average", style) == {c: dict.fromkeys(parents, 0.001) for c, parents in TRUE_PARENTS.items()}
    drawn = Network(style).posterior("handedness", {"technique": "drawing", "position": "left"})
    assert drawn == pytest.approx({"lh": 0.8, "rh": 0.1, "2h": 0.1}, abs=0.05)


def test_the_score_and_the_test_equal_pgmpys(sample, write_csv):
    path = write_csv(sample(600))
    family, frame = Family(read_corpus(path).cases, "handedness", {}), pd.read_csv(path, dtype=str).dropna()
    score, test = BIC(frame), ChiSquare(frame)
    for variable, given in [("noise", ()), ("shape", ("technique",)), ("noise", ("position", "goal"))]:
        ours = family.independence(variable, given)
        gain = score.local_score("handedness", (*given, variable)) - score.local_score("handedness", given)
        assert family.bic_gain(variable, given) == pytest.approx(gain)
        test(variable, "handedness", list(given), significance_level=0.05)
        assert ours.p == pytest.approx(test.p_value_)


def test_k2_finds_the_parents_that_pyagrums_does(cabb):
    family = Family(read_corpus(cabb).cases, "handedness", {})
    theirs = pyagrum.BNLearner(pd.read_csv(cabb)[[*family.candidates, "handedness"]])
    theirs.useK2(list(range(len(family.candidates) + 1))).useScoreBIC()
    parents = theirs.learnDAG().parents(len(family.candidates))
    assert set(structure.k2(family)) == {family.candidates[i] for i in parents} != set()


def test_em_agrees_with_pyagrums_where_dropping_rows_would_be_biased(sample, write_csv):
    columns = {name: column for name, column in sample(6000).items() if name in ("shape", "technique")}
    columns = {name: column[columns["technique"] != ""] for name, column in columns.items()}
    hidden = (columns["technique"] == "drawing") & (np.arange(len(columns["shape"])) % 4 > 0)
    columns["shape"] = np.where(hidden, "", columns["shape"])
    cases = read_corpus(write_csv(columns)).cases
    ours = Network(fit_tables(cases, {"technique": ["shape"]}, frequencies(cases)))
    template = pyagrum.fastBN("shape{box|round2d}->technique{drawing|shaping}")
    learner = pyagrum.BNLearner(pd.DataFrame(columns).replace("", "?"), template, ["?"])
    learner.useSmoothingPrior(1e-6)
    learner.useEM(1e-9)
    net = learner.learnParameters(template.dag())  # pyAgrum crashes if this is freed before its table
    theirs = net.cpt("technique")[{"shape": "round2d", "technique": "drawing"}]
    assert ours.posterior("technique", {"shape": "round2d"})["drawing"] == pytest.approx(theirs, abs=0.005)
    assert theirs == pytest.approx(0.85, abs=0.03)  # the complete rows alone say 0.59


def test_npc_restores_a_link_that_pc_removes_on_the_strength_of_an_absent_one(write_csv):
    differing = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        cause = random.integers(0, 2, 80)
        columns = {name: cause ^ (random.random(80) < 0.2) for name in ("a", "b", "c", "d", "gesture")}
        family = Family(read_corpus(write_csv(columns)).cases, "gesture", {})
        found, more = structure.pc(family, 0.01), structure.npc(family, 0.01)
        assert set(found) <= set(more)
        for absent in set("abcd") - set(more):
            subsets = ([name for i, name in enumerate(more) if bits >> i & 1] for bits in range(2 ** len(more)))
            assert any(family.independence(absent, given).p > 0.01 for given in subsets)
        differing += found != more
    assert differing


@pytest.mark.parametrize(("agreeing", "level"), [(65, 0.001), (60, 0.01), (58, 0.05), (53, None)])
def test_a_links_strength_is_the_strictest_level_that_it_passes(write_csv, agreeing, level):
    columns = {"x": ["a"] * 100 + ["b"] * 100, "gesture": [1] * agreeing + [0] * 100 + [1] * (100 - agreeing)}
    assert structure.strengths(Family(read_corpus(write_csv(columns)).cases, "gesture", {}), ["x"]) == {"x": level}


@pytest.mark.parametrize("learner", ["pooled", *PAPERS])
def test_speakers_keep_their_habits_and_unseen_situations_back_off(write_csv, learner):
    columns = {
        "speaker": ["ann"] * 60 + ["bo"] * 30,
        "side": ["in"] * 50 + ["out"] * 10 + ["in"] * 29 + ["new"],
        "handedness": ["lh"] * 50 + ["2h"] * 10 + ["rh"] * 30,
    }
    fitted = Learner(read_corpus(write_csv(columns)).cases, LearnerOptions(learner))

    def best(speaker, side):
        return next(iter(Network(fitted.style(speaker)).posterior("handedness", {"side": side})))

    assert (best("ann", "in"), best("ann", "out"), best("bo", "in")) == ("lh", "2h", "rh")
    assert best("ann", "new") != "2h"
    assert best("stranger", "in") == best("average", "in")


def test_the_default_learner_reaches_60_per_cent_on_real_data_and_beats_the_papers(cabb):
    corpus = read_corpus(cabb)
    folds = split(corpus, "5", seed=0)
    assert (pd.Series(folds.fold).groupby(pd.read_csv(cabb)["group"]).nunique() == 1).all()
    found = cross_validate(corpus.cases, folds, [LearnerOptions(n) for n in ("pooled", *PAPERS)])
    best = {name: max(kind["handedness"] for kind in kinds.values()) for name, kinds in found.accuracy.items()}
    assert best.pop("pooled") > max(61.5, *best.values())
    assert found.commonest["handedness"] == pytest.approx(46.4, abs=0.1)


def test_a_value_that_only_one_group_has_cannot_leak_into_its_score(write_csv):
    hands = np.random.default_rng(0).choice(["rh", "lh"], 200).repeat(5)
    trial = np.arange(200).repeat(5)
    corpus = read_corpus(write_csv({"group": trial, "trial": trial, "handedness": hands}))
    found = cross_validate(corpus.cases, split(corpus, "5", 0), [LearnerOptions()])
    assert found.accuracy["pooled"]["combined"]["handedness"] < 60
