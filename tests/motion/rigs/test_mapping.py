import itertools
import json
import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agent.errors import UserError
from agent.motion.files.bvh import parse_bvh, read_bvh
from agent.motion.rigs.names import LEFT, RIGHT, hints
from agent.motion.skeleton import JOINTS, NECK, positions
from tests.motion.takes import NINE, Take, assert_same_motion, from_local, performer

TAKE = performer(10)


def nameless(take):
    return take.renamed(lambda j, _: f"bone{j}")


def grown(take, *additions):
    """With more joints: (name, parent, offset in the parent's axes), each turning with its parent."""
    names, parents, places, turns = list(take.names), list(take.parents), take.places, list(take.turns)
    for name, parent, offset in additions:
        p = names.index(parent)
        places = np.concatenate([places, (places[:, p] + turns[p].apply(offset))[:, None]], axis=1)
        names, parents, turns = [*names, name], [*parents, p], [*turns, turns[p]]
    return Take(names, parents, places, turns)


def adopted(take, **children):
    for child, parent in children.items():
        take.parents[take.names.index(child)] = take.names.index(parent)
    return take


def strand(name, parent, first, step, count):
    links = [parent, *(f"{name}{n}" for n in range(count)), ""]
    return [(links[n + 1], links[n], step if n else first) for n in range(count + 1)]


def with_twist_joints():
    sides = [("Left", 1), ("Right", -1)]
    twists = [
        (f"{s}{part}2", s + part, (x * half, 0, 0))
        for s, x in sides
        for part, half in [("Shoulder", 0.15), ("Elbow", 0.125)]
    ]
    links = {
        s + below: f"{s}{above}2" for s, _ in sides for above, below in [("Shoulder", "Elbow"), ("Elbow", "Wrist")]
    }
    return adopted(grown(TAKE, *twists), **links)


def in_costume():
    hair = [link for x in (1, -1) for link in strand(f"a{x}_", "Head", (0.08 * x, 0.1, 0), (0, -0.13, 0), 6)]
    skirt = [link for x in (1, -1) for link in strand(f"b{x}_", "Hips", (0.15 * x, 0, 0), (0, -0.12, 0), 4)]
    return grown(TAKE, *hair, *skirt, *strand("c", "Hips", (0, 0, -0.1), (0, -0.05, -0.2), 5))


def with_pigtails_and_tie():
    """Hair with better proportions than the arms, which have twist joints."""
    hair = [link for x in (1, -1) for link in strand(f"a{x}_", "Head", (0.1 * x, 0.15, 0), (0.05 * x, -0.27, 0), 4)]
    return grown(with_twist_joints(), *hair, *strand("c", "Chest4", (0, 0.1, 0.1), (0, -0.08, 0), 3))


def without_crown():
    take = grown(TAKE)
    take.parents[take.names.index("Head") + 1] = -1  # only the first root is written
    return take


def with_leaf_joint():
    """As Blender exports a glTF or VRM model: a joint within the skull, and an end site that repeats its bone."""
    return grown(without_crown(), ("leaf", "Head", (0, 0.07, 0)), ("", "leaf", (0, 0.07, 0)))


def with_nub():
    """As in a Biped: arms on the neck, and a joint at the crown."""
    return adopted(grown(without_crown(), ("nub", "Head", (0, 0.21, 0))), LeftCollar="Neck", RightCollar="Neck")


def without_legs():
    upper = TAKE.names.index("LeftHip")
    return Take(TAKE.names[:upper], TAKE.parents[:upper], TAKE.places[:, :upper], TAKE.turns[:upper])


SHAPES = {
    "plain": lambda: TAKE,
    "twist joints": with_twist_joints,
    "hair, skirt and tail": in_costume,
    "pigtails and a tie": with_pigtails_and_tie,
    "leaf joint in the head": with_leaf_joint,
    "nub on the head": with_nub,
    "no legs": without_legs,
    "arms on the neck": lambda: adopted(
        grown(TAKE, ("n", "Chest4", (0, 0.1, 0))), LeftCollar="n", RightCollar="n", Neck="n"
    ),
    "bones along one axis": TAKE.along_bones,
}


@pytest.mark.parametrize("rename", [lambda take: take, nameless], ids=["named", "nameless"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_body_is_found_by_its_shape(shape, rename):
    joints = [slot for slot in range(len(JOINTS)) if slot != NECK]
    assert_same_motion(parse_bvh(rename(SHAPES[shape]()).bvh(), "s").rows, TAKE.rows(), joints=joints)


def with_twist_branches():
    """Beside each hand, and reaching further than it."""
    sides = [("Left", 1), ("Right", -1)]
    return grown(TAKE, *(j for s, x in sides for j in strand(f"{s}Twist", s + "Elbow", *2 * [(0.23 * x, 0, 0)], 1)))


def with_controls():
    """As Rigify makes them: a copy of each arm that does not follow it."""
    copies = []
    for s, x in [("Left", 1), ("Right", -1)]:
        names = ["Chest4", *(f"{s} {part}_fk" for part in ("upper_arm", "forearm", "hand")), ""]
        steps = [(0.18 * x, 0.12, 0), (0.3 * x, 0, 0), (0.26 * x, 0, 0), (0.1 * x, 0, 0)]
        copies += zip(names[1:], names, steps, strict=False)
    return grown(TAKE, *copies)


def renamed(take, **names):
    return take.renamed(lambda _, name: re.sub("|".join(names), lambda match: names[match[0]], name))


def with_wide_collars():
    """As in HumanML3D, where `Shoulder` is the collar bone and starts where most arms do."""
    offsets, turns = TAKE.relative()
    offsets = offsets[0]
    for name, offset in [("Collar", (0.17, 0.1, 0)), ("Elbow", (0.22, 0, 0)), ("Wrist", (0.27, 0, 0))]:
        for side, x in [("Left", 1), ("Right", -1)]:
            offsets[TAKE.names.index(side + name)] = np.multiply(offset, (x, 1, 1))
            offsets[TAKE.names.index(side + "Wrist") + 1] = (0.27 * x, 0, 0)
    take = from_local(TAKE.names, TAKE.parents, offsets, [Rotation.from_quat(q) for q in turns.swapaxes(0, 1)], 60)
    return renamed(take, Collar="Shoulder", Shoulder="Arm")


def with_prefix():
    """On all but the root."""
    take = with_controls().renamed(lambda j, name: f"Jo Hand_{name}" if j else name)
    return grown(take, ("Jo Hand_Cap", "Jo Hand_Neck", (0, 0.3, 0)))


NAMED = {
    "a sword": lambda: grown(TAKE, *strand("Sword", "RightWrist", (-0.08, 0, 0), (0, 0, 0.8), 1)),
    "twist branches": with_twist_branches,
    "controls": with_controls,
    "wide collars": with_wide_collars,
    "a performer's name": with_prefix,
    "a name that is joined on": lambda: with_controls().renamed(lambda j, name: f"Legend{name[:1].upper()}{name[1:]}"),
    "parts of the head": lambda: renamed(
        grown(TAKE, *(("head " + part, "Head", (0, 0, 0.1)) for part in ("jaw", "eyeball"))), Head="head neck upper"
    ),
}


@pytest.mark.parametrize("rig", NAMED)
def test_names_settle_what_the_shape_would_not(rig):
    take = NAMED[rig]()
    expected = take.places[:, [TAKE.names.index(name) for name in NINE]]
    assert positions(parse_bvh(take.bvh(), "s").rows) == pytest.approx(expected, abs=1e-4)


def test_a_quadruped_is_no_person():
    bones = [
        ("root", None, (0, 0.5, 0)),
        ("chest", "root", (0, 0, 0.5)),
        *strand("n", "chest", *2 * [(0, 0.1, 0.1)], 2),
    ]
    for fork, x in itertools.product(("root", "chest"), (0.08, -0.08)):
        bones += strand(f"{fork}{x}_", fork, (x, 0, 0), (0, -0.17, 0), 3)
    names = [name for name, *_ in bones]
    parents = [names.index(parent) if parent else -1 for _, parent, _ in bones]
    dog = from_local(names, parents, [bone[2] for bone in bones], [Rotation.identity(3)] * len(bones), 60)
    with pytest.raises(UserError, match="stands on four legs"):
        parse_bvh(nameless(dog).bvh(), "s")


def test_real_rigs_without_their_names(shared):
    folder, differ = shared / "bvh/rigs", {}
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        text = (folder / name).read_text()
        names = [found.strip() for found in re.findall(r"(?:ROOT|JOINT) (.*)", text)]
        numbers = iter(range(len(names)))
        text = re.sub(r"(ROOT|JOINT) .*", lambda match: f"{match[1]} {next(numbers)}", text)  # noqa: B023
        try:
            found = [number and names[int(number)] for number in parse_bvh(text.encode(), "s").calibration.names]
        except UserError as error:
            differ[name] = str(error).split(" could be")[0]
            continue
        for joint, own in zip(JOINTS, found, strict=True):
            if joint != "neck" and own not in [expected["joints"][joint], *expected.get("also_ok", {}).get(joint, [])]:
                differ.setdefault(name, own)
    assert differ == {
        "kinect_v1.bvh": "ShoulderRight",  # a mirror image, which nothing but its names can show
        "blender_unnamed_spine.bvh": "left_shoulder",  # refused: it stands straight and still
        "motionbuilder_roll_joints.bvh": "left_elbow",  # refused: a creature's proportions
    }


@pytest.mark.parametrize(
    ("left", "right", "part"),
    [
        ("mixamorig:LeftForeArm", "mixamorig:RightForeArm", "elbow"),
        ("Armin_LUArm", "Armin_RUArm", "upper_arm"),
        ("lShldrBend", "rShldrBend", "upper_arm"),
        ("lradius", "rradius", "elbow"),
        ("Bip01 L Clavicle_07", "Bip01 R Clavicle_31", "collar"),
        ("lowerarm_twist_01_l", "lowerarm_twist_01_r", "helper"),
        ("DEF-hand.L", "DEF-hand.R", "wrist"),
        ("HipLeft", "HipRight", "thigh"),
        ("左ひじ", "右ひじ", "elbow"),
    ],
)
def test_names_hint_at_part_and_side(left, right, part):
    assert hints([left, right, "Armin_Hip"])[:2] == [(part, LEFT), (part, RIGHT)]


def test_a_lone_letter_is_no_side():
    assert [hint.side for hint in hints(["lowerback", "root", "skull", "upper"])] == [0] * 4


def flat_figure():
    """Straight limbs and no feet: nothing shows where its front is."""
    offsets = TAKE.relative()[0][0] * (1, 1, 0)
    lowered = [
        Rotation.from_euler("z", [[{"LeftShoulder": -60, "RightShoulder": 40}.get(name, 0)]] * 3, degrees=True)
        for name in TAKE.names
    ]
    return nameless(from_local(TAKE.names, TAKE.parents, offsets, lowered, 60))


def test_an_ambiguous_joint_is_named_and_a_mapping_file_settles_it(tmp_path):
    path, mapping = tmp_path / "flat.bvh", tmp_path / "rig.csv"
    path.write_bytes(flat_figure().bvh())
    with pytest.raises(UserError, match=r"left_shoulder could be 'bone9' or 'bone14': say which in a mapping file"):
        read_bvh(path)
    mapping.write_text("My rig\nJoint;Name\nLeft shoulder;BONE14\n\nneck;\n")
    names = read_bvh(path, mapping=mapping).calibration.names
    assert names == ("bone0", None, "bone6", "bone14", "bone15", "bone16", "bone9", "bone10", "bone11")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("joint,name\nleft_paw,Head", "line 2: 'left_paw' is no joint: write one of hips"),
        ("joint,name\nhead,Skull", "names 'Skull', but the rig has 0 such joints: choose from Hips"),
        ("joint,name\nhead,Head\nhead,Neck", "line 3: head is already 'Head'"),
        ("joint,name\nleft_elbow,LeftWrist\nleft_wrist,LeftWrist", "both left_elbow and left_wrist"),
        ("joint,title\nhead,Head", "needs the columns"),
    ],
)
def test_a_wrong_mapping_file_is_refused(tmp_path, rows, words):
    (tmp_path / "a.bvh").write_bytes(TAKE.bvh())
    (tmp_path / "rig.csv").write_text(rows)
    with pytest.raises(UserError, match=words):
        read_bvh(tmp_path / "a.bvh", mapping=tmp_path / "rig.csv")


def test_a_rig_with_no_arms_says_which_joints_it_lacks():
    legs = TAKE.pick(
        ["Hips", "LeftHip", "LeftKnee", "LeftAnkle", "RightHip", "RightKnee", "RightAnkle"], [-1, 0, 1, 2, 0, 4, 5]
    )
    with pytest.raises(UserError, match="cannot tell which joint is left_shoulder, left_elbow"):
        parse_bvh(legs.bvh(), "s")
