import contextlib
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.body import rig
from agent.body.avatar import parse_avatar, read_avatar
from agent.errors import UserError
from tests.body.avatars import glb, skeleton, vrm
from tests.body.characters import FINGERS, VARIANTS, Player, bone_name, character

WHOLE = character(shapes=["jawOpen"], eyes=True)


def found(avatar):
    """For each bone that the reader found, the bone that the file was made with."""
    nodes = avatar.model.document.nodes
    return {name: nodes[node].name for name, node in (avatar.bones | avatar.eyes).items()}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_bone_is_found_whatever_the_names_axes_and_units(variant):
    options = VARIANTS[variant]
    avatar = parse_avatar(character(**options))
    made = skeleton(droop=options.get("droop", 4))
    present = [name for name in made if not any(word in name for word in ("End", *options.get("without", ())))]
    assert set(avatar.bones) == set(present)
    body = avatar.body
    for name in present:
        place = np.multiply(body.joints[name], body.scale) + body.origin
        assert place / options.get("size", 1) == pytest.approx(made[name][1], abs=1e-4), name
    assert body.trunk[-2].half_depth * 0.53 / 0.55 == pytest.approx(0.11, abs=0.01)


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("mixamo", ("mixamorig:Spine1", "mixamorig:RightShoulder", "mixamorig:LeftHandPinky3", "mixamorig:RightLeg")),
        ("ready-player-me", ("Spine1", "RightShoulder", "LeftHandPinky3", "RightLeg")),
        ("unreal-names", ("spine_02", "clavicle_r", "pinky_03_l", "calf_r")),
    ],
)
def test_real_characters_have_all_their_bones(shared, file, names):
    avatar = read_avatar(shared / f"data/characters/{file}.glb")
    assert not avatar.body.missing
    assert tuple(map(found(avatar).get, ("chest", "rightShoulder", "leftLittleDistal", "rightLowerLeg"))) == names


def test_a_real_character_whose_names_say_nothing_needs_only_its_head_named(shared):
    data = (shared / "data/characters/unreal-names.glb").read_bytes()
    file = Player(data)
    for i, node in enumerate(file.nodes):
        node["name"] = f"joint {i}"
    assert parse_avatar(glb(file.document, file.binary), (("head", "joint 1"),)).bones == parse_avatar(data).bones


@pytest.mark.parametrize(("naming", "name"), [("mixamo", "LeftEye"), ("unreal", "Eye_l"), ("rocketbox", "L Eye")])
def test_the_eyes_are_found(naming, name):
    assert found(parse_avatar(character(naming, eyes=True)))["leftEye"] == name


def test_missing_fingers_continue_the_line_of_a_lowered_arm():
    joints = parse_avatar(character(without=FINGERS, droop=50)).body.joints
    x, y, _ = np.subtract(joints["leftMiddleEnd"], joints["leftHand"])
    assert np.degrees(np.arctan2(-y, x)) == pytest.approx(50, abs=1)


def test_a_bone_within_the_palm_is_not_taken_for_a_finger():
    def with_metacarpal(document):
        nodes = document["nodes"]
        hand, index = (next(i for i, n in enumerate(nodes) if n["name"] == name) for name in ("hand_l", "index_01_l"))
        nodes[hand]["children"] = [len(nodes) if child == index else child for child in nodes[hand]["children"]]
        nodes.append({"name": "index_metacarpal_l", "translation": [0.01, 0.02, 0], "children": [index]})

    assert found(parse_avatar(character("unreal", edit=with_metacarpal)))["leftIndexProximal"] == "index_01_l"


@pytest.mark.parametrize(("prop", "finger"), [("AttachPoint_l", "Index"), ("wedding_ring_l", "Ring")])
def test_a_prop_on_the_hand_is_not_taken_for_a_finger(prop, finger):
    def with_prop(document):
        nodes = document["nodes"]
        next(node for node in nodes if node["name"] == "hand_l")["children"].insert(0, len(nodes))
        nodes.append({"name": prop, "translation": [0.03, 0.04, 0]})

    assert found(parse_avatar(character("unreal", edit=with_prop)))[f"left{finger}Proximal"] == f"{finger.lower()}_01_l"


def test_two_characters_side_by_side_are_refused():
    def with_twin(document):
        nodes, skin = document["nodes"], document["skins"][0]
        count = len(nodes)
        nodes += [node | {"children": [count + child for child in node.get("children", ())]} for node in nodes]
        nodes[-2]["translation"] = [1.5, 0, 0]
        document["skins"].append(skin | {"joints": [count + joint for joint in skin["joints"]]})

    with pytest.raises(UserError, match="more than one character"):
        parse_avatar(character(edit=with_twin))


@pytest.mark.parametrize("naming", ["rocketbox", "unreal"])
@pytest.mark.parametrize("without", [("Thumb",), ("Index", "Middle"), ("Distal", "End")])
def test_the_fingers_that_are_left_keep_their_names(naming, without):
    names = found(parse_avatar(character(naming, without=without)))
    assert names == {
        bone: bone_name(bone, naming) for bone in skeleton() if not re.search("|".join([*without, "End"]), bone)
    }


def test_a_mapping_overrules_misleading_names(tmp_path):
    def with_two_heads(document):
        document["nodes"][4]["name"], document["nodes"][5]["name"] = "Head", "Kopf"

    (tmp_path / "guide.glb").write_bytes(character(edit=with_two_heads))
    (tmp_path / "bones.csv").write_text("joint,name\nneck,Head\nhead,Kopf\n")
    assert found(read_avatar(tmp_path / "guide.glb"))["head"] == "Head"
    assert found(read_avatar(tmp_path / "guide.glb", tmp_path / "bones.csv"))["head"] == "Kopf"
    with pytest.raises(UserError, match="leave out --mapping"):
        parse_avatar(vrm(), (("head", "neck"),))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "Draco.*export it again without compression"),
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "meshopt.*export it again without compression"),
        ({"buffers": [{"uri": "guide.bin", "byteLength": 4}]}, "one binary .glb"),
        ({"nodes": [{"mesh": 0}]}, "no skeleton"),
        ({"nodes": [{"name": "chair", "children": [1]}, {"name": "leg"}]}, "cannot tell which joint.*--mapping"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause_and_the_cure(change, cause):
    with pytest.raises(UserError, match=cause):
        parse_avatar(character(edit=lambda document: document.update(change)))


@given(st.integers(0, WHOLE.index(b"BIN")), st.sampled_from(b"09-e\0"))
def test_any_one_wrong_byte_gives_a_refusal_or_a_whole_body(place, byte):
    with contextlib.suppress(UserError):
        body = parse_avatar(WHOLE[:place] + bytes([byte]) + WHOLE[place + 1 :]).body
        assert np.isfinite(body.offsets).all()
        assert set(body.joints) == set(rig.NAMES)
