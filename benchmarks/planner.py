"""Planning, beside pyAgrum's bare inference in the same networks: evidence set and the four posteriors read.

The planner caches no reply. It keeps each posterior under the values of the known variables that it depends on, each
form that the rules give, and its order of elimination for each set of known variables. Both sides build their networks
before the clock starts, except that the command `plan` is timed from its start to its exit, with empty caches.
"""

import json
import random
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyagrum

from agent.messages.commands import decode_command
from agent.messages.gestures import MAX_TEXT
from agent.messages.wire import pack
from agent.planner.gnetic.diagnosis import Observation, diagnose
from agent.planner.gnetic.network import Network
from agent.planner.gnetic.vocabulary import CHOICES
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, requests
from benchmarks.speech import REPLIES
from benchmarks.timing import Result, python, race

PEER = "pyAgrum, bare inference"
COUNT = 600  # requests in a round; every round has new ones
ROUNDS = 5
COMMAND_COUNT = 20_000


def in_pyagrum(network: Network) -> Any:
    net = pyagrum.BayesNet()
    for name, states in network.states.items():
        net.add(pyagrum.LabelizedVariable(name, name, list(states)))
    for name, parents in network.parents.items():
        for parent in reversed(parents):
            net.addArc(parent, name)
        net.cpt(name).fillWith(np.ravel(network.tables[name]).tolist())
    return net


def distinct(planner: Planner, pick: random.Random, count: int, stated: float = 1.0) -> list[bytes]:
    """Requests that differ in everything. Each optional feature is there with probability `stated`."""
    states = planner.styles.states

    def some(*names: str) -> dict[str, str]:
        return {name: pick.choice(states[name]) for name in names if pick.random() < stated}

    return [
        pack(
            {
                "id": i,
                "speaker": pick.choice(planner.speakers),
                "stance": pick.choice(planner.stances.names),
                "text": f"thing {i}",
                "referent": {
                    "name": f"thing {i}",
                    "shape": pick.choice(states["shape"]),
                    "subparts": pick.random() < 0.5,
                    "position": [pick.uniform(-4, 4), pick.uniform(0, 4), pick.uniform(2, 12)],
                    **some("symmetry", "main_axis"),
                },
                "discourse": some("goal", "thematization", "information_state"),
            }
        )
        for i in range(count)
    ]


def beside_pyagrum(what: str, payloads: list[bytes], job: str = "plan", rounds: int = ROUNDS) -> Result:
    """A new planner takes the payloads in `rounds` parts, so that none is seen twice."""
    planner, twin = Planner(), Planner()
    engines = {name: pyagrum.LazyPropagation(in_pyagrum(twin.styles.network(name))) for name in twin.speakers}
    for name in planner.speakers:
        planner.styles.network(name)
    decoded = list(map(decode_command, payloads))
    cases = [(gesture.speaker, gesture.why.evidence) for gesture in map(twin.plan, decoded)]
    size = len(payloads) // rounds
    our_payloads, our_requests, our_cases, their_cases = iter(payloads), iter(decoded), iter(cases), iter(cases)

    def choices() -> None:
        for speaker, evidence in islice(our_cases, size):
            network, known = planner.styles.network(speaker), evidence.copy()
            for choice in CHOICES:
                known[choice] = next(iter(network.posterior(choice, known)))

    def plan() -> None:
        for request in islice(our_requests, size):
            planner.plan(request)

    def reply() -> None:
        for payload in islice(our_payloads, size):
            pack(planner.plan(decode_command(payload)))

    def theirs() -> None:
        for speaker, evidence in islice(their_cases, size):
            engine = engines[speaker]
            engine.setEvidence(evidence)
            engine.makeInference()
            for choice in CHOICES:
                engine.posterior(choice)

    ours, peer = race({"choices": choices, "plan": plan, "reply": reply}[job], theirs, rounds=rounds)
    return Result(what, ours / size, PEER, peer / size)


def measure() -> Iterator[Result]:
    planner, pick = Planner(), random.Random(0)
    payloads = distinct(planner, pick, ROUNDS * COUNT)
    yield beside_pyagrum("The four choices", payloads, "choices")
    yield (whole := beside_pyagrum("Whole plan, distinct requests", payloads))
    yield beside_pyagrum("The same, decoded and encoded too", payloads, "reply")
    yield beside_pyagrum("Whole plan, half the features unknown", distinct(planner, pick, ROUNDS * COUNT, 0.5))
    yield beside_pyagrum("Whole plan, the town's trees", list(map(pack, requests(load_scene(None)))) * 50)

    for what, text in (("prose", " ".join(REPLIES)), ("short directions", "Turn left. " * 400)):
        longest = text[:MAX_TEXT]
        (whole_s,) = race(partial(planner.say, longest))
        yield Result(f"The longest utterance, of {what}", whole_s, "a frame at 30 Hz", 1 / 30)

    window = {"extents": [1, 1, 0.1], "profile": "round"}
    parts = [window | {"position": [pick.uniform(-9, 9) for _ in "xyz"]} for _ in range(999)]
    large = json.dumps({"referent": {"idt": {"parts": parts}}}).encode()
    ours, floor = race(lambda: planner.plan(decode_command(large)), lambda: json.loads(large))
    yield Result("A tree of 1,000 parts, decoded and planned", ours, "json.loads of it", floor)

    network, seen = planner.styles.network("average"), {"technique": "drawing", "handedness": "2h"}
    engine = pyagrum.LazyPropagation(in_pyagrum(network))
    features = diagnose(planner, Observation(**seen)).posteriors

    def their_diagnosis() -> None:
        engine.setEvidence(seen | {"gesture": "true"})
        engine.makeInference()
        for name in features:
            engine.posterior(name)

    forms = iter(Observation(**seen, handshape=name) for name in planner.styles.states["handshape"])
    ours, peer = race(lambda: diagnose(planner, next(forms)), their_diagnosis)
    yield Result("Diagnosis of a new form, with rules and post-check", ours, f"not like for like: {PEER}", peer)
    known = seen | {"gesture": "true"}
    ours, peer = race(lambda: [network.joint((name,), known) for name in features], their_diagnosis)
    yield Result("Diagnosis, the network's part alone", ours, PEER, peer)

    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder, "one.jsonl"), Path(folder, "many.jsonl")
        lines = [
            json.dumps(msgspec.msgpack.decode(payload)) + "\n" for payload in distinct(planner, pick, COMMAND_COUNT)
        ]
        one.write_text(lines[0])
        many.write_text("".join(lines))
        commands = (
            python("-m", "agent", "plan", one),
            python("-m", "agent", "plan", many),
            python("-c", "import pyagrum"),
        )
        first, rest, peer = race(*commands, rounds=3)
    yield Result("`plan` of one request, from start to exit", first, "importing pyAgrum", peer)
    yield Result(f"`plan` of {len(lines):,} requests, from start to exit", rest, PEER, len(lines) * whole.theirs)
