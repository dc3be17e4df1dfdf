"""How well baked characters keep to the plan: `python -m benchmarks.avatars [CHARACTER.glb ...] [--builds] [--voice]`.

It plays each baked file by glTF's own rules. `--builds` adds four generated builds. The first character is also used
to time `bake`, and with `--voice` to measure its visemes and strokes against the sound.
"""

import json
import sys
import tempfile
import wave
from itertools import product
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from agent.animation.animator import Animator
from agent.animation.glb import to_glb
from agent.animation.poses import FINGER_ANGLES, STATE, Poser
from agent.animation.strokes import read_strokes
from agent.animation.timeline import animate
from agent.body import rig
from agent.body.arm import POSTURE, STANDARD_ARM
from agent.body.avatar import Avatar, parse_avatar, read_avatar
from agent.body.proportions import STANDARD
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance
from agent.planner.planner import Planner
from agent.planner.scene import load_scene, requests
from benchmarks.timing import python, race
from tests.animation.samples import HANDSHAPES, hand_gap
from tests.body.avatars import BUILDS, vrm
from tests.body.characters import Player

TECHNIQUES = ("drawing", "shaping", "posturing", "placing", "indexing")
POINTING = ("left", "right", "up", "down", "ahead", "behind")
PAUSE_S = 1.0
GAP_SAMPLES_PER_S = 30
REPLIES = (Path(__file__).parent / "texts/replies.txt").read_text(encoding="utf-8").splitlines()
ENVELOPE_HZ, LONGEST_LAG_S = 200, 0.3

Timeline = list[tuple[float, Gesture]]


def gestures() -> Timeline:
    """Each of the town's landmarks in each technique, with one hand and with two, and every named gesture."""
    planner, planned = Planner(), []
    for request, technique, hands in product(requests(load_scene(None)), TECHNIQUES, ("rh", "2h")):
        evidence = {"gesture": True, "technique": technique, "handedness": hands}
        planned.append(planner.plan(replace(request, evidence=evidence)))
    tags = [*(name.replace("_", " ") for name in planner.repertoire), *(f"point {way}" for way in POINTING)]
    for i, tag in enumerate(tags):
        said = planner.say(f"[{tag}] So.", now=100.0 * i).gestures
        planned += [replace(gesture, utterance=None, word=None) for gesture in said]
    planned = [gesture for gesture in planned if gesture.gesture]
    starts = np.cumsum([0, *(np.ceil(gesture.timing.end + PAUSE_S) for gesture in planned)])
    return list(zip(starts.tolist(), planned, strict=False))


def planned_tips(timeline: Timeline, side: rig.Side) -> tuple[np.ndarray, np.ndarray]:
    """The time of each waypoint of one hand, and the index fingertip of a standard arm that is put there."""
    poser, times, states = Poser(STANDARD), [], []
    for start, gesture in timeline:
        if stroke := read_strokes(gesture).get(side):
            keys = np.zeros((len(stroke.t), STATE))
            vectors = (rig.as_left(side, vector) for vector in (stroke.position, stroke.palm, stroke.fingers))
            keys[:, :POSTURE] = STANDARD_ARM.solve(*vectors)
            keys[:, FINGER_ANGLES] = [HANDSHAPES[name].angles.ravel() for name in stroke.handshapes]
            times.append(start + stroke.t)
            states.append(np.stack([keys, keys], 1))
    tip = rig.NAMES[rig.ARMS[side]].index(f"{side}IndexEnd")
    return np.concatenate(times), poser.arm_joints(np.concatenate(states))[:, rig.SIDES.index(side), tip]


def played(avatar: Avatar, player: Player, name: str, times: np.ndarray) -> np.ndarray:
    """A joint's places in gesture space. One that has no node moves with the nearest bone above it."""
    body, bone, facing = avatar.body, name, Rotation.from_quat(avatar.facing)
    while bone not in avatar.bones:
        bone = rig.PARENT_NAMES[bone]
    at_rest = facing.inv().apply(np.multiply(body.joints[name], body.scale) + body.origin)
    local = np.linalg.solve(avatar.model.world[avatar.bones[bone]], [*at_rest, 1])
    return (facing.apply((player.world(avatar.bones[bone], times) @ local)[:, :3]) - body.origin) / body.scale


def hands(avatar: Avatar, timeline: Timeline) -> str:
    player = Player(to_glb(animate(Animator(HANDSHAPES, avatar.body), timeline), avatar))
    starts, errors_cm = [start for start, _ in timeline], np.zeros(len(timeline))
    for side in rig.SIDES:
        times, planned = planned_tips(timeline, side)
        errors = np.linalg.norm(played(avatar, player, f"{side}IndexEnd", times) - planned, axis=1)
        np.maximum.at(errors_cm, np.searchsorted(starts, times, "right") - 1, 100 * errors)
    times = np.arange(0, player.seconds, 1 / GAP_SAMPLES_PER_S)
    joints = {name: played(avatar, player, name, times) for side in rig.SIDES for name in rig.NAMES[rig.ARMS[side]][2:]}
    turns = np.searchsorted(starts, times, "right") - 1
    gaps = [hand_gap({name: places[turns == i] for name, places in joints.items()}) for i in range(len(timeline))]
    gaps_cm = 100 * np.array(gaps)
    good = (errors_cm <= 3) & (gaps_cm >= 1)
    missed = [
        f"{gesture.name or gesture.referent.name} {gesture.technique or ''} ({error:.1f} off, {gap:.1f} apart)"
        for (_, gesture), error, gap, is_good in zip(timeline, errors_cm, gaps_cm, good, strict=True)
        if not is_good
    ]
    return (
        f"{good.sum()} of {len(good)} within 3 cm and at least 1 cm apart; 95th percentile "
        f"{np.percentile(errors_cm, 95):.1f} cm; least gap {gaps_cm.min():.1f} cm. Missed: {missed}"
    )


def write_script(path: Path, replies: list[str]) -> None:
    path.write_text("".join(json.dumps({"type": "utterance", "text": reply}) + "\n" for reply in replies))


def baking_times(character: Path, folder: Path) -> str:
    """From the command's start to its exit, for about one minute of speech and for four times the same."""
    script, clip, found = folder / "script.jsonl", folder / "clip.glb", []
    planner, replies = Planner(), []
    while sum(planner.say(reply).duration for reply in replies) < 60:
        replies.append(REPLIES[len(replies)])
    for repeats in (1, 4):
        write_script(script, replies * repeats)
        (seconds,) = race(
            python("-m", "agent", "bake", script, "--avatar", character, "--out", clip, "--force"), rounds=3
        )
        found.append(f"{Player(clip.read_bytes()).seconds:.0f} s of speech in {seconds:.2f} s")
    return "; ".join(found)


def against_the_sound(character: Path, folder: Path) -> str:
    """The lag at which the vowels' weights best match the loudness, in each third of a clip, and the strokes' own."""
    script, clip = folder / "script.jsonl", folder / "clip.glb"
    write_script(script, REPLIES[:9])
    python("-m", "agent", "bake", script, "--avatar", character, "--out", clip, "--force", "--voice")()
    with wave.open(str(clip.with_suffix(".wav"))) as file:
        rate_hz, samples = file.getframerate(), np.frombuffer(file.readframes(file.getnframes()), "<i2")
    edges = np.arange(0, len(samples), rate_hz / ENVELOPE_HZ).astype(int)
    loudness = np.sqrt(np.add.reduceat(samples.astype(float) ** 2, edges))
    times, player = (edges / rate_hz) + 0.5 / ENVELOPE_HZ, Player(clip.read_bytes())
    lags = np.arange(-LONGEST_LAG_S, LONGEST_LAG_S, 1 / ENVELOPE_HZ)
    avatar = read_avatar(character)
    weights = player.weights(avatar.shapes["visemeaa"][0].node, times)
    opening = sum(weights[f"viseme_{vowel}"] for vowel in ("aa", "E", "I", "O", "U"))
    lips_ms = []
    for part in np.array_split(np.arange(len(times)), 3):
        fits = [np.corrcoef(loudness[part], np.interp(times[part] + lag, times, opening))[0, 1] for lag in lags]
        lips_ms.append(round(1000 * lags[np.argmax(fits)]))

    strokes_ms = []
    for gesture in msgspec.json.decode(clip.with_suffix(".json").read_bytes(), type=Performance).gestures:
        for side in gesture.strokes:
            due, tips = planned_tips([(0.0, gesture)], side)
            if np.ptp(tips, axis=0).max() > 0.1:  # a path whose timing shows
                made = played(avatar, player, f"{side}IndexEnd", np.add.outer(lags, due).ravel())
                strokes_ms.append(1000 * abs(lags[(made.reshape(-1, *tips.shape) - tips).var(1).sum(1).argmin()]))
    return f"lips lag the sound by {lips_ms} ms; {len(strokes_ms)} strokes are at most {max(strokes_ms):.0f} ms off"


def main() -> None:
    files = [Path(name) for name in sys.argv[1:] if not name.startswith("--")]
    avatars = {file.name: read_avatar(file) for file in files}
    if "--builds" in sys.argv or not files:
        avatars |= {name: parse_avatar(vrm(**proportions)) for name, proportions in BUILDS.items()}
    timeline = gestures()
    for name, avatar in avatars.items():
        print(f"{name}: {hands(avatar, timeline)}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if files:
            print(baking_times(files[0], Path(folder)), flush=True)
        if files and "--voice" in sys.argv:
            print(against_the_sound(files[0], Path(folder)))


if __name__ == "__main__":
    main()
