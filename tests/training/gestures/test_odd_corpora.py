"""Whatever corpus trains, its speakers can plan every value that they admit, and agree with it."""

import logging
import random

import numpy as np
import pytest

from agent.animation.export import export
from agent.cli import train_gestures
from agent.messages.gestures import Gesture, Referent, Request
from agent.messages.wire import Decoder, to_json
from agent.planner.gnetic.diagnosis import Observation, diagnose
from agent.planner.gnetic.vocabulary import CHOICES, FIXED_STATES, NO_PREVIOUS
from agent.planner.planner import Planner

LEARNERS = list(train_gestures.LearnerName)
EVIDENCE = [name for name in (*FIXED_STATES, *NO_PREVIOUS) if name not in CHOICES]
EVIDENCE += ["shape", "plane", "opening", "extents", "name", "Rôle", "x y"]
ODD_VALUES = [
    "centre",
    "periphery",
    "none",
    "true",
    "2",
    "2.5",
    "-1",
    "x",
    "U",
    "left",
    "a/b",
    "up",
    "ASL-",
    "<&>",
    "手",
]
HANDSHAPES = ["B", "ASL-C", "fist", "5", "true", "O open", "<claw>", "ASL-"]
REFERENTS = [
    Referent(),
    Referent(shape="round2d"),
    Referent(shape="U", position=(2, 0, 3)),
    Referent(extents=(0.1, 30, 0.1), position=(-1, 0, -1)),
]


def train(path, folder, learner=LEARNERS[0]):
    train_gestures.command(path, folder, learner)
    return Planner(folder)


def odd_corpus(rng):
    count = rng.choice([1, 3, 12, 60])

    def column(values):
        used = [*rng.sample(values, rng.randint(1, min(4, len(values)))), *[""] * rng.choice([0, 0, 1])]
        return [used[0], *rng.choices(used, k=count - 1)]

    columns = {"speaker": column(["Ann", "7", "builder"])}
    columns |= {name: column([*ODD_VALUES, *FIXED_STATES.get(name, ())]) for name in rng.sample(EVIDENCE, 6)}
    choices = rng.sample(CHOICES, rng.randint(1, 4))
    return columns | {name: column(FIXED_STATES.get(name, HANDSHAPES)) for name in choices}


@pytest.mark.parametrize("seed", range(10))
def test_every_value_that_a_speaker_admits_can_be_planned(write_csv, tmp_path, seed):
    rng = random.Random(seed)
    planner = train(write_csv(odd_corpus(rng)), tmp_path, LEARNERS[seed % len(LEARNERS)])
    speakers, gestures = list(planner.styles.manifest.speakers), []
    for variable, values in planner.styles.states.items():
        for value in (*values, None):
            for handedness in FIXED_STATES["handedness"]:
                request = Request(
                    speaker=rng.choice(speakers),
                    referent=rng.choice(REFERENTS),
                    evidence={"handedness": handedness, variable: value},
                    mode=rng.choice(["best", "sample"]),
                    conversation="c",
                )
                gesture = planner.plan(request)
                assert Decoder(Gesture)(to_json(gesture)).gesture == gesture.gesture
                assert all(sum(odds.values()) == pytest.approx(1) for odds in gesture.why.posteriors.values())
                gestures.append(gesture)
    assert sum(gesture.gesture for gesture in gestures) > len(gestures) / 3
    for format in ("bml", "murml"):
        assert list(export(gestures, format, tmp_path))
    for speaker in speakers:
        planner.configure(speaker=speaker)
        assert planner.say("Go past the round window, and the tall tower is on your left.").words
    assert diagnose(planner, Observation(speaker=speakers[0], technique="drawing", handedness="2h", handshape="ASL-G"))


def test_a_position_on_no_side_is_gestured_as_one_in_the_middle(write_csv, tmp_path):
    planner = train(write_csv({"handedness": ["2h", "rh"] * 12, "position": ["centre", "periphery"] * 12}), tmp_path)

    def plan(**evidence):
        return planner.plan(Request(referent=Referent(shape="round2d"), evidence=evidence))

    for position, handedness in [("centre", "2h"), ("periphery", "rh")]:
        assert plan(position=position).handedness == handedness
        assert plan(position=position).strokes == plan(position="none", handedness=handedness).strokes


ROWS = 500
_draw = np.random.default_rng(0)
MADE, BOTH = _draw.random(ROWS) < 0.8, _draw.random(ROWS) < 0.3
BASE = {"gesture": np.where(MADE, "yes", "no"), "handedness": np.where(MADE, np.where(BOTH, "2h", "rh"), "")}


def filled(where, otherwise="", seed=0):
    return np.where(where, np.random.default_rng(seed).choice(["a", "b", "c"], ROWS), otherwise)


@pytest.mark.parametrize("learner", ["pooled", "npc"])
@pytest.mark.parametrize(
    ("columns", "notice"),
    [
        ({"why_not": filled(~MADE)}, "`why_not` is no evidence for `gesture`"),
        ({"size": filled(MADE)}, "`size` is no evidence for `gesture`"),
        ({"shape": np.where(MADE, "round2d", "-")}, "`shape` is no evidence for `gesture`"),
        ({"mirrored": filled(MADE & BOTH)}, "`mirrored` is no evidence for `handedness`"),
        ({f"coder_{n}": MADE ^ (np.random.default_rng(n + 1).random(ROWS) < 0.1) for n in range(5)}, "were shifted"),
        ({f"left_{n}": filled(MADE & BOTH, "no", n + 1) for n in range(4)}, ""),
    ],
)
def test_a_speaker_agrees_with_a_corpus_whose_columns_follow_from_its_choices(
    write_csv, tmp_path, caplog, learner, columns, notice
):
    caplog.set_level(logging.INFO, "agent")
    planner = train(write_csv(BASE | columns), tmp_path, train_gestures.LearnerName(learner))
    posteriors = planner.plan(Request(referent=Referent(shape="round2d"))).why.posteriors
    assert posteriors["gesture"]["true"] == pytest.approx(MADE.mean(), abs=0.06)
    assert posteriors["handedness"]["2h"] == pytest.approx(BOTH[MADE].mean(), abs=0.06)
    assert notice in caplog.text


def test_a_column_that_only_gestures_have_still_teaches_their_form(write_csv, tmp_path):
    planner = train(write_csv(BASE | {"shape": np.where(MADE, np.where(BOTH, "box", "flat"), "")}), tmp_path)
    for shape, handedness in [("box", "2h"), ("flat", "rh")]:
        posteriors = planner.plan(Request(referent=Referent(shape=shape))).why.posteriors
        assert posteriors["gesture"]["true"] == pytest.approx(MADE.mean(), abs=0.03)
        assert posteriors["handedness"][handedness] > 0.9


def test_a_column_that_names_the_speaker_again_does_not_hide_the_speaker(write_csv, tmp_path):
    columns = {"speaker": ["Ann", "Bo"] * 100, "dyad": ["1", "2"] * 100, "handedness": ["lh", "rh"] * 100}
    styles = train(write_csv(columns), tmp_path).styles
    assert styles.network("Ann").posterior("handedness", {})["lh"] > 0.95


@pytest.mark.parametrize("titles", [("both", "right"), ("Both hands", "Right hand"), ("handedness2h", "handednessrh")])
def test_columns_that_are_named_after_a_choices_values_teach_that_choice(write_csv, tmp_path, titles):
    marks = dict(zip(titles, (1 * (MADE & BOTH), 1 * (MADE & ~BOTH)), strict=True))
    planner = train(write_csv({"gesture": BASE["gesture"]} | marks), tmp_path)
    posteriors = planner.plan(Request(referent=Referent(shape="round2d"))).why.posteriors
    assert posteriors["handedness"]["2h"] == pytest.approx(BOTH[MADE].mean(), abs=0.03)
