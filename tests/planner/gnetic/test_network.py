"""Inference, against pgmpy's."""

import random

import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

from agent.errors import MessageError, UserError
from agent.planner.gnetic.diagnosis import Observation, diagnose
from agent.planner.gnetic.learned import SpeakersManifest, save_learned
from agent.planner.gnetic.network import Factor, Network, Style
from agent.planner.gnetic.vocabulary import CHOICES
from agent.planner.planner import Planner

HANDS = {"handedness": ("rh", "lh", "2h")}


def in_pgmpy(network):
    model = DiscreteBayesianNetwork()
    model.add_nodes_from(network.parents)
    for name, parents in network.parents.items():
        table, states = network.tables[name], {n: list(network.states[n]) for n in (name, *parents)}
        model.add_edges_from((parent, name) for parent in parents)
        values = table.reshape(-1, table.shape[-1]).T
        model.add_cpds(TabularCPD(name, len(values), values, list(parents), table.shape[:-1], states))
    engine = VariableElimination(model)

    def posterior(name, evidence):
        found = engine.query([name], evidence, show_progress=False)
        return pytest.approx(dict(zip(found.state_names[name], found.values, strict=True)), abs=1e-9)

    return posterior


@pytest.mark.parametrize("share", [0.0, 0.3, 0.7, 1.0])
def test_any_posterior_equals_pgmpys_for_any_evidence(shipped, share):
    network, pick = shipped.styles.network("builder"), random.Random(0)
    oracle = in_pgmpy(network)
    for name in [*CHOICES * 4, *network.states]:
        known = {n: pick.choice(values) for n, values in network.states.items() if n != name and pick.random() < share}
        assert network.posterior(name, known) == oracle(name, known)


@pytest.mark.parametrize("evidence", [{}, {"handshape": "ASL-G"}, {"last_technique": None, "goal": "position"}])
def test_why_gives_each_posterior_given_the_choices_before_it(shipped, plan, evidence):
    gesture, oracle = plan("longish", evidence=evidence), in_pgmpy(shipped.styles.network("average"))
    known = gesture.why.evidence | {"gesture": "true"}
    for choice in ("technique", "handedness"):
        assert gesture.why.posteriors[choice] == oracle(choice, known)
        known[choice] = getattr(gesture, choice)
        assert known[choice] == max(gesture.why.posteriors[choice], key=gesture.why.posteriors[choice].get)


def test_diagnosis_is_the_networks_posterior_where_the_form_depicts_nothing(shipped):
    seen = {"technique": "placing", "handedness": "lh", "handshape": "ASL-C"}
    oracle = in_pgmpy(shipped.styles.network("average"))
    posteriors = diagnose(shipped, Observation(**seen)).posteriors
    for name in ("shape", "position", "symmetry", "goal"):
        assert posteriors[name] == oracle(name, seen | {"gesture": "true"})
    assert next(iter(posteriors["shape"])) in ("round2d", "round3d", "cylinder")


def test_diagnosis_reads_the_movement_and_respects_the_post_check(shipped):
    drawn = Observation(technique="drawing", handedness="rh", movement_direction=["up", "right", "down"])
    assert diagnose(shipped, drawn).posteriors["shape"]["arch"] > 0.5
    flat = diagnose(shipped, Observation(technique="posturing", handshape="ASL-B"))
    assert flat.posteriors["shape"]["round2d"] < 1e-6
    silent = diagnose(shipped, Observation(gesture=False))
    assert silent.posteriors["thematization"]["theme"] > 0.5


def test_a_sum_that_would_take_too_much_memory_is_refused():
    states = {name: tuple(map(str, range(20))) for name in "abcdef"} | HANDS
    states |= {"technique": ("drawing", "shaping"), "handshape": ("ASL-B", "ASL-C")}
    parents = {"technique": "abc", "handedness": "def", "handshape": "ad"}
    factors = {c: [Factor(tuple(p), np.zeros([len(states[n]) for n in (*p, c)]))] for c, p in parents.items()}
    network = Network(Style(states, dict.fromkeys("abcdef", np.full(20, 0.05)), factors))
    with pytest.raises(MessageError, match="too much is unknown"):
        network.joint(tuple("abcdef"), {"technique": "drawing", "handedness": "rh", "handshape": "ASL-B"})


@pytest.mark.parametrize(
    ("states", "factors", "complaint"),
    [
        (HANDS, [Factor((), np.array([0, np.nan, 0]))], "not logarithms"),
        (HANDS, [Factor((), np.zeros(2))], "damaged"),
        ({"handedness": ("rh", "foot")}, [Factor((), np.zeros(2))], "choose from rh, lh, 2h"),
        (HANDS | {"handshape": ("B",)}, [Factor(("handshape",), np.zeros((1, 3)))], "in the order"),
        (
            HANDS | {name: tuple(map(str, range(1000))) for name in "abcd"},
            [Factor((name,), np.zeros((1000, 3))) for name in "abcd"],  # small factors, but a table of 24 TB
            "over the limit",
        ),
    ],
)
def test_a_strangers_model_is_checked_before_any_table_is_built(tmp_path, states, factors, complaint):
    priors = {name: np.ones(len(values)) for name, values in states.items() if name not in CHOICES}
    save_learned(tmp_path, SpeakersManifest(source="a test"), {"x": Style(states, priors, {"handedness": factors})})
    with pytest.raises(UserError, match=complaint):
        Planner(tmp_path)
