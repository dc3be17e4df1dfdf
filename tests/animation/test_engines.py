"""Baked files in other people's tools."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm

from agent.animation.animator import Animator
from agent.animation.bvh import to_bvh
from agent.animation.glb import to_glb
from agent.animation.timeline import animate
from agent.body.avatar import parse_avatar
from agent.messages.utterances import Viseme
from tests.animation.samples import CENTRE, HANDSHAPES, LEFT, RADIUS, make, say
from tests.body.characters import VARIANTS, character

HERE = Path(__file__).parent
REAL = ("characters/ready-player-me.glb", "characters/unreal-names.glb", "characters/mixamo.glb", "avatar-cc0.vrm")
SPEECH = say("so", [make(palm=LEFT, handshape="ASL-G")], mouth=[Viseme("aa", 0.5, 0.8), Viseme("PP", 0.8, 1.1)])


def frames(avatar):
    return animate(Animator(HANDSHAPES, avatar.body), [(0, SPEECH)])


@pytest.fixture(scope="module")
def blender():
    """A Python that has `bpy`. That package pins NumPy, so it lives in a virtual environment of its own."""
    return os.environ.get("GESTURE_AGENT_BLENDER") or pytest.skip("set GESTURE_AGENT_BLENDER to a Python that has bpy")


def test_khronos_validator_finds_no_error_and_no_new_warning(shared, program, tmp_path):
    if not (HERE.parents[1] / "node_modules/gltf-validator").is_dir():
        pytest.skip("needs gltf-validator: run `npm ci`")
    originals = [(shared / "data" / name).read_bytes() for name in REAL]
    originals += [character(**options, shapes=["jawOpen"]) for options in VARIANTS.values()]
    files = []
    for i, data in enumerate(originals):
        avatar = parse_avatar(data)
        for name, content in (("before", data), ("after", to_glb(frames(avatar), avatar))):
            files.append(tmp_path / f"{i}-{name}.glb")
            files[-1].write_bytes(content)
    reports = json.loads(subprocess.check_output([program("node"), HERE / "validate_gltf.mjs", *files]))
    assert reports[1::2] == [{"errors": 0, "codes": before["codes"]} for before in reports[::2]]


def test_blender_finds_the_fingertips_and_the_mouth_where_they_were_planned(shared, blender, tmp_path):
    avatars = [parse_avatar((shared / "data" / name).read_bytes()) for name in REAL]
    files = [*(tmp_path / f"{i}.glb" for i in range(len(REAL))), tmp_path / "guide.bvh"]
    for file, avatar in zip(files, avatars, strict=False):
        file.write_bytes(to_glb(frames(avatar), avatar))
    files[-1].write_text("".join(to_bvh(frames(avatars[0]), avatars[0].body)))
    times = [0.45, 0.65, 0.95, 1.2, 1.35]
    tips = ["RightHandIndex4 head", "index_04_leaf_r head", "mixamorig:RightHandIndex4 head", "index_04_leaf_r head"]
    tips.append("RightIndexDistal tail")
    question = json.dumps({"times": times, "bones": [tip.split()[0] for tip in tips]})
    command = [blender, "-I", HERE / "blender_probe.py", tmp_path / "answer.json", question, *files]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    found = json.loads((tmp_path / "answer.json").read_text())

    for answer, tip, avatar in zip(found, tips, [*avatars, avatars[0]], strict=True):
        places = np.subtract(answer[tip], avatar.body.origin) / avatar.body.scale
        spokes = places - CENTRE - (0, 0.029, 0.174)  # the standard body's fingertip, from its wrist
        angles = np.arctan2(-spokes[:, 0], spokes[:, 1]) % (2 * np.pi)
        assert np.hypot(norm(spokes[:, :2], axis=1) - RADIUS, spokes[:, 2]).max() < 0.03
        assert 0.4 + angles / (2 * np.pi) == pytest.approx(times, abs=0.05)  # the circle takes a second
    for mesh in ("Wolf3D_Head", "Wolf3D_Teeth"):
        opened, pressed = (found[0][f"{mesh} viseme_{name}"] for name in ("aa", "PP"))
        assert (np.argmax(opened), np.argmax(pressed)) == (1, 2)
        assert min(opened[1], pressed[2]) > 0.6
        assert max(opened[-1], pressed[-1]) < 0.05
