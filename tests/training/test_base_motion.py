"""Learning how the body carries itself."""

import numpy as np
import pytest

from agent import models
from agent.animation import base_motion
from agent.animation.base_motion import CHANNELS, CHEST, HEAD, HIPS, WRISTS, BaseMotionManifest
from agent.animation.bvh import to_bvh
from agent.animation.timeline import animate
from agent.messages.control import Attending
from agent.training.base_motion import ACTIVITIES, GESTURING, POSTURE_GAIN, STANCES, train
from agent.training.recordings import FPS, Take, read_takes
from tests.animation.samples import head_degrees, playing

TIMES = np.arange(8 * FPS) / FPS
SWAY = 0.01 * np.sin(np.pi * TIMES / 2)


def person(labels, gestures=False, nod=0.0, walks=False):
    """Sways, and if they gesture turns the chest by half a radian for each metre that the left wrist goes out."""
    channels, rng = np.zeros((len(TIMES), CHANNELS)), np.random.default_rng(0)
    channels[:, HIPS.start], channels[:, HEAD.start + 1] = (4 if walks else 1) * SWAY, nod
    channels[:, WRISTS] = 1e-3 * rng.normal(size=(len(TIMES), 6))
    channels[:, WRISTS.start] += 0.2 * gestures * np.sin(3 * TIMES)
    channels[:, CHEST.start] = 0.5 * channels[:, WRISTS.start]
    return Take({"subject": "someone", **labels}, channels, np.zeros((len(TIMES), 2, 3)) + walks * TIMES[:, None, None])


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    doings = {doing for doings, _ in ACTIVITIES.values() for doing in doings} | set(GESTURING)
    standing = [person({"doing": doing}, gestures=doing in GESTURING) for doing in sorted(doings)]
    standing.append(person({"doing": "idle"}, walks=True))
    actors = [person({"emotion": each}, True, 0.05 * (each in STANCES["gentle"])) for each in STANCES["neutral"]]
    train(standing, actors, folder := tmp_path_factory.mktemp("model"))
    return models.load(folder, "base_motion", BaseMotionManifest)


def test_it_finds_how_the_chest_follows_a_wrist(learned):
    turns = np.array(learned[0].trunk_follows)[:, CHEST.start]
    assert turns[[0, 3]] == pytest.approx([0.5, -0.5], abs=0.01)


def test_a_stances_posture_is_its_moods_difference_from_all_moods(learned):
    nods = {stance: posture[HEAD.start + 1] / POSTURE_GAIN for stance, posture in learned[0].postures.items()}
    assert nods == pytest.approx({"neutral": 0, "gentle": 0.04, "lively": -0.01, "calming": -0.01}, abs=1e-4)


def test_an_excerpt_gives_back_the_recorded_sway_and_none_comes_from_a_walker(learned):
    sways = (base_motion.cosines(TIMES[: 4 * FPS]) @ (base_motion.STEP * learned[1]["idle"]))[..., HIPS.start]
    assert abs(sways - SWAY[: 4 * FPS]).max(1).min() < 0.001
    assert abs(sways).max() < 0.011


def test_a_recording_is_read_as_the_channels_that_made_it(tmp_path):
    animator = playing(Attending(state="thinking"))
    (tmp_path / "take.bvh").write_text("".join(to_bvh(animate(animator, [], 6))))
    (tmp_path / "labels.csv").write_text("file,subject,doing\ntake.bvh,someone,think\n")
    [take] = read_takes(tmp_path)
    times = 1 / 60 + np.arange(len(take.channels)) / FPS  # the first frame is left out
    assert np.degrees(take.channels[:, HEAD][:, 1:]) == pytest.approx(head_degrees(animator, times)[1:].T, abs=0.1)
    assert np.ptp(take.ankles, axis=0).max() < 0.002
