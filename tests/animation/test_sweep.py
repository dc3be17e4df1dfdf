"""A seeded conversation with interruptions, on bodies of many builds."""

from copy import deepcopy
from functools import cache

import numpy as np
import pytest

from agent.animation.animator import Frames
from agent.animation.timeline import animate
from agent.body import rig
from agent.body.avatar import parse_avatar
from agent.body.proportions import STANDARD
from agent.messages.control import Attending
from agent.messages.gestures import Cancelled
from agent.messages.sensing import Cue
from agent.messages.utterances import Utterance
from agent.planner.planner import Planner
from tests.animation import onlooker
from tests.animation.samples import playing
from tests.body.avatars import BUILDS, vrm

TEXTS = [
    "Hello! [wave] I am so sorry, but the round window is not open today.",
    "Go past the tall tower, turn left, and the lift is behind you.",
    "First, the box was tiny. Then it grew huge! [shrug] Who knows why?",
    "No, never. Cut the bread, stir the soup, and push the door. Thank you!",
]
STANCES, STATES = ("neutral", "gentle", "lively", "calming"), ("listening", "thinking", "idle")


def random_build(seed):
    low, high = (0.1, 0.19, 0.16, 0.6, 0.08, 0), (0.24, 0.32, 0.3, 1.3, 0.15, 40)
    names = ("shoulder", "upper", "fore", "hand", "chest", "droop")
    shoulder, upper, fore, hand, chest, droop = np.random.default_rng(seed).uniform(low, high)
    size = (upper + fore) / 0.55  # a trunk and hands to match the arms
    return dict(zip(names, (shoulder * size, upper, fore, hand * size, chest * size, droop), strict=True))


BODIES = {"standard": None, **BUILDS, **{f"random-{seed}": random_build(seed) for seed in range(3)}}
BODIES["chestless"] = {"without": ("hest", "neck", "Shoulder")}


@cache
def body_of(name):
    return parse_avatar(vrm(**BODIES[name])).body if BODIES[name] else STANDARD


def conversation(seed):
    """Each message with its time. Half of the utterances are cancelled somewhere, and some cut into by the next."""
    chance, planner, now, timeline = np.random.default_rng(seed), Planner(), 0.0, []
    for text, stance in zip(TEXTS, chance.permutation(STANCES).tolist(), strict=True):
        performance = planner.say(Utterance(text=text, stance=stance, mode="sample", seed=seed))
        timeline.append((now, performance))
        now += performance.duration * min(chance.uniform(0.2, 1.8), 1)
        timeline.append((now, Cancelled(id=performance.id)))
        timeline.append((now, Attending(state=str(chance.choice(STATES)))))
        now += max(chance.uniform(-1, 2), 0)
        timeline.append((now, Cue(subject="P01", name="nod", t=0, start=0)))
    return timeline


def performed(timeline, body=STANDARD, seed=0):
    return Frames(*map(np.concatenate, zip(*animate(playing(body=body, seed=seed), timeline), strict=True)))


@pytest.mark.parametrize(("seed", "name"), list(enumerate(BODIES)))
def test_no_hand_enters_the_body_or_the_other_hand_no_foot_slides_and_nothing_jumps(seed, name):
    body = body_of(name)
    frames = performed(conversation(seed), body, seed)
    places = frames.positions(body)
    assert onlooker.depth_in_body(frames, body).max() < 0
    assert onlooker.gap_between_hands(places).min() > 0.008
    assert onlooker.foot_slide(places) < 0.001
    assert onlooker.jumps(places).max() < 0.015
    assert np.ptp(frames.hips[:, 0]) > 0.01


@pytest.mark.parametrize("seed", range(3))
def test_what_is_depicted_or_pointed_at_stays_as_planned_while_the_body_moves(seed):
    performances = [Planner().say(Utterance(text=text, stance=STANCES[seed])) for text in TEXTS]
    found = {"iconic": [], "deictic": []}
    for performance in performances:
        animator = playing(performance, seed=seed)
        for gesture in (gesture for gesture in performance.gestures if gesture.kind in found):
            found[gesture.kind].append(onlooker.misses(animator, gesture))
    assert max(metres for metres, _ in found["iconic"]) < 0.03
    assert max(degrees for _, degrees in found["deictic"]) < 5


def test_the_seed_and_the_messages_alone_decide_the_motion_however_its_frames_are_asked_for():
    timeline = conversation(0)[:6]
    whole, animator, chance = performed(timeline), playing(), np.random.default_rng(0)
    ends = [time for time, _ in timeline[1:]] + [(len(whole.hips) - 1) / 60]
    for (now, message), end in zip(timeline, ends, strict=True):
        animator.follow(message, now)
        animator.frames(now + chance.uniform(0, 9, 3))  # as the page looks ahead
        for number in chance.permutation(np.arange(np.ceil(now * 60), end * 60).astype(int))[:8]:
            for ours, theirs in zip(animator.frames(np.array([number / 60])), whole, strict=True):
                assert ours[0] == pytest.approx(theirs[number], abs=1e-6)


def test_a_turn_is_the_same_whenever_it_is_played_and_another_with_another_seed():
    performance = Planner().say(TEXTS[1])
    times = np.arange(2.5, performance.duration + 4, 0.1)  # once the posture from before the turn has faded
    early, late = playing(performance).frames(times), playing(Attending(state="listening"))
    late.follow(performance, 86_400.5)
    late.follow(Attending(state="idle"), 86_401)
    for ours, theirs in zip(late.frames(86_400.5 + times), early, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)
    assert abs(playing(performance, seed=1).frames(times).hips - early.hips).max() > 0.005


@pytest.mark.parametrize("text", TEXTS)
def test_no_planned_gesture_moves_a_hand_before_its_start(text):
    performance = Planner().say(text)
    for number, gesture in enumerate(performance.gestures):
        other = deepcopy(performance)
        for stroke in other.gestures[number].strokes.values():
            for waypoint in stroke[1:]:
                waypoint.position = (0.0, 0.1, 0.4)
        other.gestures[number].handshape = "ASL-5" if gesture.handshape != "ASL-5" else "ASL-G"
        times = gesture.timing.start + np.array([-0.3, -0.02, 0.2])
        apart = abs(playing(performance).frames(times).rotations - playing(other).frames(times).rotations).max((1, 2))
        assert apart[:2].max() < 1e-9 < 0.005 < apart[2]


def test_a_clock_that_has_run_for_a_year_serves_as_well():
    frames = playing().frames(3e7 + np.arange(120) / 60)
    assert onlooker.jumps(frames.positions()).max() < 0.005


def test_bones_that_a_body_lacks_do_not_turn():
    body = body_of("chestless")
    lacking = [i for i, name in enumerate(rig.NAMES) if name in body.missing or name == "upperChest"]
    assert len(lacking) >= 4
    assert abs(performed(conversation(0)[:1], body).rotations[:, lacking, :3]).max() < 1e-9
