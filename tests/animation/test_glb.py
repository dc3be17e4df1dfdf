import numpy as np
import pytest
from numpy.linalg import norm
from scipy.spatial.transform import Rotation

from agent.animation.animator import Animator
from agent.animation.glb import to_glb
from agent.animation.timeline import animate
from agent.body import rig
from agent.body.avatar import parse_avatar
from agent.messages.utterances import HeadMove, Viseme
from tests.animation.samples import HANDSHAPES, LEFT, make, playing, say
from tests.body.avatars import vrm
from tests.body.characters import VARIANTS, Player, character

TIMES = np.array([0.0, 0.5, 0.8, 1.2])
GAZE = HeadMove(kind="gaze", word=None, start=0, end=2, direction=(1, 0, 1))
SPEECH = say("so", [make(palm=LEFT, both=True, handshape="ASL-G")], [GAZE], mouth=[Viseme("aa", 0.6, 1.0)])


def baked(data, message=SPEECH):
    avatar = parse_avatar(data)
    return avatar, Player(to_glb(animate(Animator(HANDSHAPES, avatar.body), [(0, message)], 1.3), avatar))


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_files_nodes_go_where_the_animator_puts_the_joints(variant):
    options = VARIANTS[variant]
    avatar, player = baked(character(**options))
    planned = playing(SPEECH, body=avatar.body).frames(TIMES).positions(avatar.body)
    upright = options.get("turned", Rotation.identity()).inv()
    for name in (name for name in rig.NAMES if any(n.get("extras") == {"bone": name} for n in player.nodes)):
        places = (upright.apply(player.places(player.node(name), TIMES)) - avatar.body.origin) / avatar.body.scale
        assert norm(places - planned[:, rig.INDEX[name]], axis=1).max() < 0.001, name


@pytest.mark.parametrize(("scale", "left"), [([1.3, 0.8, 1.1], "left"), ([-1, 1, 1], "right")])
def test_a_stretched_or_mirrored_armature_still_puts_its_fingertips_in_place(scale, left):
    avatar, player = baked(character(edit=lambda document: document["nodes"][-2].update(scale=scale)))
    planned = playing(SPEECH, body=avatar.body).frames(TIMES).positions(avatar.body)[:, rig.INDEX["leftIndexDistal"]]
    places = (player.places(player.node(f"{left}IndexDistal"), TIMES) - avatar.body.origin) / avatar.body.scale
    assert norm(places - planned, axis=1).max() < 0.001


def test_clothes_with_their_own_copy_of_the_skeleton_move_with_the_body():
    def with_coat(document):
        nodes, joints = document["nodes"], document["skins"][0]["joints"]
        count = len(nodes)
        nodes += [node | {"children": [count + child for child in node.get("children", ())]} for node in nodes]
        nodes[-1]["skin"] = 1
        document["skins"].append(document["skins"][0] | {"joints": [count + joint for joint in joints]})

    _, player = baked(character(edit=with_coat))
    for bone in map(player.node, ("head", "leftHand", "rightIndexEnd")):
        own, copy = (player.world(node, TIMES) for node in (bone, bone + len(player.nodes) // 2))
        assert np.ptp(own, axis=0).max() > 0.02
        assert copy == pytest.approx(own, abs=1e-4)


def test_a_bone_that_hangs_from_nothing_moves_with_the_head():
    _, player = baked(character(**VARIANTS["rigify"]))
    head, nose = (player.world(player.node(name), TIMES) for name in ("head", "nose"))
    assert norm(nose[0, :3, 3] - nose[-1, :3, 3]) > 0.02
    assert np.ptp(np.linalg.solve(head, nose), axis=0).max() < 1e-4


@pytest.mark.parametrize(
    ("shapes", "opened"),
    [
        (["viseme_aa", "viseme_O", "jawOpen", "mouthOpen"], "viseme_aa"),
        (["blendShape1.AA_VI_10_aa", "blendShape1.AK_25_JawOpen"], "blendShape1.AA_VI_10_aa"),
        (["vrc.v_aa", "vrc.v_oh"], "vrc.v_aa"),
        (["mouthPucker", "jawOpen", "mouthOpen"], "jawOpen"),
        (["blendShape1.AK_25_JawOpen"], "blendShape1.AK_25_JawOpen"),
        (["Fcl_MTH_O", "Face.M_F00_000_Fcl_MTH_A"], "Face.M_F00_000_Fcl_MTH_A"),
        (["mouthOpen", "tall"], "mouthOpen"),
    ],
)
def test_the_best_shapes_that_a_face_has_open_its_mouth_on_the_vowel(shapes, opened):
    _, player = baked(character(shapes=shapes))
    weights = player.weights(len(player.nodes) - 1, TIMES)
    assert [name for name in shapes if weights[name][2] > 0.3] == [opened]
    assert weights[opened][0] < 0.05


def test_teeth_without_visemes_open_by_the_shapes_that_they_have():
    def with_teeth(document):
        document["meshes"].append(document["meshes"][0] | {"extras": {"targetNames": ["jawOpen", "fangs"]}})
        document["nodes"].append({"name": "Teeth", "mesh": 1, "skin": 0})

    _, player = baked(character(shapes=["viseme_aa", "jawOpen"], edit=with_teeth))
    head, teeth = (player.weights(len(player.nodes) - last, TIMES) for last in (2, 1))
    assert min(head["viseme_aa"][2], teeth["jawOpen"][2]) > 0.3
    assert not head["jawOpen"].any()


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrms_expressions_move_the_targets_that_they_bind(version):
    def with_face(document):
        document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}] * 2
        document["meshes"][0]["extras"] = {"targetNames": ["first", "second"]}
        if version:
            bind = {"node": len(document["nodes"]) - 1, "index": 1, "weight": 0.5}
            document["extensions"]["VRMC_vrm"]["expressions"]["preset"]["aa"] = {"morphTargetBinds": [bind]}
        else:
            group = document["extensions"]["VRM"]["blendShapeMaster"]["blendShapeGroups"][0]
            group["binds"] = [{"mesh": 0, "index": 1, "weight": 50}]

    _, player = baked(vrm(version, edit=with_face))
    weights = player.weights(len(player.nodes) - 1, TIMES)
    assert not weights["first"].any()
    assert 0.35 < weights["second"][2] <= 0.5


def test_a_target_that_is_left_switched_on_stays_on():
    _, player = baked(character(shapes=["jawOpen", "tall"], edit=lambda d: d["meshes"][0].update(weights=[0, 0.75])))
    assert (player.weights(len(player.nodes) - 1, TIMES)["tall"] == 0.75).all()


@pytest.mark.parametrize("shapes", [(), ("eyeLookOut_L", "eyeLookIn_L")])
def test_the_eyes_follow_a_gaze_by_their_shapes_or_else_by_their_bones(shapes):
    data = character(eyes=True, shapes=shapes)
    (_, player), resting = baked(data), Player(data)
    turns = [
        (player.world(node, TIMES) @ np.linalg.inv(resting.world(node, TIMES)))[2, :3, 2]
        for node in map(player.node, ("head", "leftEye"))
    ]
    head, eye = (np.degrees(np.arctan2(x, z)) for x, _, z in turns)
    if shapes:
        weights = player.weights(len(player.nodes) - 1, TIMES)
        assert eye == pytest.approx(head, abs=0.01)
        assert weights["eyeLookOut_L"][2] > 0.2 > weights["eyeLookIn_L"][2]
    else:
        assert eye > head + 5


def test_all_that_the_file_held_is_untouched(shared):
    data = (shared / "data/characters/mixamo.glb").read_bytes()
    before, (_, after) = Player(data), baked(data)
    assert after.binary.startswith(before.binary)
    for key, entries in before.document.items():
        if key != "buffers":
            assert (
                after.document[key][: len(entries)] if isinstance(entries, list) else after.document[key]
            ) == entries
    assert [animation["name"] for animation in after.document["animations"]] == ["mixamo.com", "gesture-agent"]
