import contextlib

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm

from agent.body import rig
from agent.body.avatar import parse_avatar, read_avatar
from agent.body.proportions import Body
from agent.errors import UserError
from tests.animation.samples import AWAY, LEFT, hand_axes, joints, make, playing
from tests.body.avatars import glb, skeleton, vrm

WHOLE = vrm()


@pytest.mark.parametrize("version", [0, 1])
def test_both_versions_give_the_avatars_own_joints_and_chest(version):
    proportions = {"shoulder": 0.2, "upper": 0.2, "fore": 0.24, "hand": 1.3}
    body = parse_avatar(vrm(version, chest=0.14, **proportions)).body
    assert body.scale == pytest.approx(0.44 / 0.55)
    for name, (_, place) in skeleton(**proportions).items():
        assert np.multiply(body.joints[name], body.scale) + body.origin == pytest.approx(place)
    on_the_chest = (np.array([0, 1.2, 0.14]) - body.origin) / body.scale
    assert body.clearance(on_the_chest) == pytest.approx(0, abs=0.005)


def test_the_reference_avatar_is_measured(shared):
    body = read_avatar(shared / "data/avatar-cc0.vrm").body
    assert 2 * body.joints["leftUpperArm"][0] * body.scale == pytest.approx(0.282, abs=0.002)
    assert body.hand_m * body.scale == pytest.approx(0.224, abs=0.002)
    assert body.head_radius * body.scale == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize(
    "without", [("End",), ("upperChest", "neck", "Shoulder"), ("Distal", "End"), (*rig.FINGERS, "hest")]
)
def test_an_avatar_that_lacks_optional_bones_still_gestures(without):
    gesture = make([(-0.25, -0.1, 0.3)], LEFT, AWAY, shrug=1)
    body = parse_avatar(vrm(without=without)).body
    planned, made = joints(playing(gesture), 1), joints(playing(gesture, body=body), 1)
    assert norm(made["rightIndexEnd"] - planned["rightIndexEnd"]) < 0.02
    assert next(hand_axes(made, "right"))[0] @ LEFT > 0.95


def test_a_body_survives_the_trip_to_the_browser_and_a_broken_one_is_refused():
    body = parse_avatar(WHOLE).body
    fields = msgspec.json.decode(msgspec.json.encode(body))
    assert msgspec.convert(fields, Body) == body
    del fields["joints"]["leftHand"]
    with pytest.raises(msgspec.ValidationError, match="leftHand"):
        msgspec.convert(fields, Body)


def blanked(data, share):
    kept = int(len(data) * (1 - share))
    return data[:kept] + bytes(len(data) - kept)


def with_cut_image(document):
    document["images"] = [{"bufferView": 1}]  # whose bytes are all zero


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a GLB or a VRM"),
        (b"glTF\2", "cut short"),
        (WHOLE[:-100], "cut short"),
        (blanked(WHOLE, 0.5), "blank"),
        (blanked(WHOLE, 0.001), "blank"),
        (blanked(WHOLE, 0.95), "damaged"),
        (glb({"nodes": []}, b""), "no skeleton"),
        (vrm(without=["leftLowerArm"]), "no bone `leftLowerArm`"),
        (vrm(fore=0), "lies on"),
        (vrm(shoulder=-0.2), "faces backwards"),
        (vrm(edit=with_cut_image), "image 0"),
        (vrm(edit=lambda d: d["nodes"][5]["children"].append(0)), "loop"),
        (vrm(edit=lambda d: d["nodes"][5]["children"].append(999)), "does not have"),
        (vrm(edit=lambda d: d["nodes"][1].update(rotation=[0, 0, 0, 0])), "damaged"),
        (vrm(edit=lambda d: d["accessors"][0].update(count=1 << 31)), "does not fit"),
        (vrm(edit=lambda d: d["nodes"].extend([{}] * 20_000)), "20000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(UserError, match=cause):
        parse_avatar(data)


def test_the_reference_avatar_with_its_second_half_zeroed_is_refused(shared):
    with pytest.raises(UserError, match="damaged"):
        parse_avatar(blanked((shared / "data/avatar-cc0.vrm").read_bytes(), 0.5))


@given(st.integers(0, len(WHOLE) - 1), st.sampled_from(b"09-\xff\0"))
def test_any_one_wrong_byte_gives_a_refusal_or_a_body_that_moves(place, byte):
    with contextlib.suppress(UserError):
        body = parse_avatar(WHOLE[:place] + bytes([byte]) + WHOLE[place + 1 :]).body
        assert np.isfinite(playing(make(), body=body).frames(np.ones(1)).rotations).all()
