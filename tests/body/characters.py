"""Small GLB characters with other tools' names, axes and hierarchies, and a player of glTF animations."""

import json
import re
import struct

import numpy as np
from scipy.spatial.transform import Rotation

from tests.body.avatars import glb, skeleton

FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")
LIMBS = ("Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
# The trunk's names, the limbs', the sides', how a side is joined to a name, and a finger's joint from its two numbers.
NAMINGS = {
    "mixamo": (
        "Hips,Spine,Spine1,Spine2,Neck,Head",
        "Shoulder,Arm,ForeArm,Hand,UpLeg,Leg,Foot",
        ("Left", "Right"),
        "{side}{name}",
        lambda finger, joint: f"Hand{FINGERS[finger].replace('Little', 'Pinky')}{joint + 1}",
    ),
    "unreal": (
        "pelvis,spine_01,spine_02,spine_03,neck_01,head",
        "clavicle,upperarm,lowerarm,hand,thigh,calf,foot",
        "lr",
        "{name}_{side}",
        lambda finger, joint: f"{FINGERS[finger].replace('Little', 'Pinky').lower()}_0{joint + 1}",
    ),
    "rigify": (
        "spine,spine.001,spine.002,spine.003,spine.004,spine.006",
        "shoulder,upper_arm,forearm,hand,thigh,shin,foot",
        "LR",
        "{name}.{side}",
        lambda finger, joint: f"{('thumb', 'f_index', 'f_middle', 'f_ring', 'f_pinky')[finger]}.0{joint + 1}",
    ),
    "rocketbox": (
        "Pelvis,Spine,Spine1,Spine2,Neck,Head",
        "Clavicle,UpperArm,Forearm,Hand,Thigh,Calf,Foot",
        "LR",
        "{side} {name}",
        lambda finger, joint: f"Finger{finger}{('', '1', '2', 'Nub')[joint]}",
    ),
}
# Where a bone does not hang from its parent in the rig.
PARENTS = {"rocketbox": {"Shoulder": "neck", "UpperLeg": "spine"}, "rigify": dict.fromkeys(LIMBS[:2] + LIMBS[4:5])}
Z_UP = Rotation.from_euler("x", 90, degrees=True)
VARIANTS = {
    "mixamo-centimetres": {"naming": "mixamo", "prefix": "mixamorig7:", "unit": 0.01, "armature": Z_UP},
    "mixamo-fingerless": {"naming": "mixamo", "prefix": "mixamorig", "without": FINGERS, "droop": 50},
    "mixamo-mittens": {"naming": "mixamo", "without": FINGERS[2:], "droop": 30, "matrices": True},
    "unreal-a-pose": {"naming": "unreal", "prefix": "Spring_", "droop": 45, "twists": True, "without": ("End",)},
    "rigify": {"naming": "rigify", "prefix": "DEF-", "droop": 30, "twists": True, "without": ("End",)},
    "rocketbox": {"naming": "rocketbox", "prefix": "Bip01 ", "droop": 40, "unit": 0.0254, "armature": Z_UP.inv()},
    "lying-giant": {"naming": "unreal", "size": 100, "turned": Z_UP * Rotation.from_euler("y", 120, degrees=True)},
    "ik-targets": {"naming": "unreal", "loose": ("Hand", "Foot"), "droop": 20},
    "assimp": {"naming": "mixamo", "edit": lambda document: _with_pivots(document["nodes"])},
    "numbered": {"naming": None},
}


def bone_name(bone, naming, prefix=""):
    if naming is None:
        return f"bone_{list(skeleton()).index(bone)}"
    trunk, limbs, sides, joined, finger_name = NAMINGS[naming]
    if bone in TRUNK:
        return prefix + trunk.split(",")[TRUNK.index(bone)]
    side, part = re.fullmatch("(left|right)(.*)", bone).groups()
    if part in LIMBS:
        name = limbs.split(",")[LIMBS.index(part)]
    else:
        finger, joint = re.findall("[A-Z][a-z]+", part)
        joints = ("Metacarpal", "Proximal") if finger == "Thumb" else ("Proximal", "Intermediate")
        name = finger_name(FINGERS.index(finger), (*joints, "Distal", "End").index(joint))
    return prefix + joined.format(side=sides[side == "right"], name=name)


def character(
    naming="mixamo",
    prefix="",
    without=(),
    unit=1.0,
    armature=None,
    size=1.0,
    turned=None,
    twists=False,
    matrices=False,
    shapes=(),
    eyes=False,
    loose=(),
    edit=None,
    **proportions,
):
    """The file's bytes. Every bone has axes of its own. Its `extras` hold its name in the rig.

    `unit` and `armature` are a scale and a rotation that the bones undo. `size` and `turned` change the whole figure.
    The `loose` bones hang from the armature.
    """
    bones = {name: bone for name, bone in skeleton(**proportions).items() if not any(w in name for w in without)}
    names = {bone: bone_name(bone, naming, prefix) for bone in bones}
    for side in ("left", "right"):
        for part, parent in (PARENTS.get(naming, {}) | dict.fromkeys(loose)).items():
            bones[side + part] = parent, bones[side + part][1]
        for upper, lower in (("UpperArm", "LowerArm"), ("LowerArm", "Hand")) if twists else ():
            twist, name = side + upper + "Twist", names[side + upper]
            bones[twist] = side + upper, (bones[side + upper][1] + bones[side + lower][1]) / 2
            names[twist] = f"{name}.001" if naming == "rigify" else f"{name[:-2]}_twist_01{name[-2:]}"
            if naming == "rigify":  # where it is a link of the chain
                bones[side + lower] = twist, bones[side + lower][1]
        if eyes:
            bones[f"{side}Eye"] = "head", np.array([0.03 if side == "left" else -0.03, 1.6, 0.08])
            names[f"{side}Eye"] = prefix + NAMINGS[naming][3].format(
                side=NAMINGS[naming][2][side == "right"], name="Eye"
            )
    if naming == "rigify":
        bones["nose"], names["nose"] = (None, np.array([0, 1.58, 0.1])), prefix + "nose"

    figure = _matrix(turned or Rotation.identity(), size, 0)
    axes = Rotation.random(len(bones), np.random.default_rng(0))
    world = {name: figure @ _matrix(axes[i], unit, place) for i, (name, (_, place)) in enumerate(bones.items())}
    world[None] = figure @ _matrix(armature or Rotation.identity(), unit, 0)
    order, nodes = [*bones, None], []
    for bone in order:
        local = np.linalg.solve(world[bones[bone][0]], world[bone]) if bone else world[None]
        scale = np.linalg.norm(local[:3, 0])
        rotation = Rotation.from_matrix(local[:3, :3] / scale).as_quat().tolist()
        node = {"translation": local[:3, 3].tolist(), "rotation": rotation, "scale": [scale] * 3}
        node = {"matrix": [*local.T.ravel().tolist()[:15], 1]} if matrices else node
        children = [i for i, (parent, _) in enumerate(bones.values()) if parent == bone]
        node |= {"name": names.get(bone, "Armature"), "extras": {"bone": bone}}
        nodes.append(node | {"children": children} if children else node)

    angles, heights = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 6.28, 24), np.linspace(0.8, 1.42, 32)))
    points = np.column_stack([0.135 * np.sin(angles), heights, 0.11 * np.cos(angles)]) @ figure[:3, :3].T
    points = points.astype("<f4")
    unbind = np.array([np.linalg.inv(world[bone]).T for bone in bones]).reshape(-1, 16).astype("<f4")
    unbind[:, 3:12:4], unbind[:, 15] = 0, 1
    bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
    arrays = [
        (points, 5126, "VEC3", bounds),
        (np.tile((order.index("spine"), 0, 0, 0), (len(points), 1)).astype("u1"), 5121, "VEC4", {}),
        (np.tile((1, 0, 0, 0), (len(points), 1)).astype("<f4"), 5126, "VEC4", {}),
        (unbind, 5126, "MAT4", {}),
    ]
    starts = np.cumsum([0, *(array.nbytes for array, *_ in arrays)]).tolist()
    mesh = {"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}
    if shapes:
        mesh["primitives"][0]["targets"] = [{"POSITION": 0}] * len(shapes)
        mesh["extras"] = {"targetNames": list(shapes)}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [len(bones), len(nodes)]}],
        "nodes": [*nodes, {"name": "Head", "mesh": 0, "skin": 0}],
        "meshes": [mesh],
        "skins": [{"joints": list(range(len(bones))), "inverseBindMatrices": 3}],
        "accessors": [
            {"bufferView": i, "componentType": component, "count": len(array), "type": kind} | more
            for i, (array, component, kind, more) in enumerate(arrays)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
            for start, (array, *_) in zip(starts, arrays, strict=False)
        ],
        "buffers": [{"byteLength": starts[-1]}],
    }
    if edit:
        edit(document)
    return glb(document, b"".join(array.tobytes() for array, *_ in arrays))


def _with_pivots(nodes):
    """Moves each bone's translation into a node of its own above it, as Assimp does with an FBX."""
    for parent in list(nodes):
        for place, child in enumerate(parent.get("children", ())):
            pivot = {"name": nodes[child]["name"] + "_$AssimpFbx$_Translation", "children": [child]}
            parent["children"][place] = len(nodes)
            nodes.append(pivot | {"translation": nodes[child].pop("translation")})


def _matrix(rotation, scale, place):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = scale * rotation.as_matrix(), place
    return matrix


class Player:
    """Plays a file's last animation by glTF's own rules, with none of the project's code."""

    def __init__(self, data):
        length = struct.unpack_from("<I", data, 12)[0]
        self.document, self.binary = json.loads(data[20 : 20 + length]), data[28 + length :]
        self.nodes = self.document["nodes"]
        self._parents = {child: i for i, node in enumerate(self.nodes) for child in node.get("children", ())}
        animation = self.document.get("animations", [{"channels": []}])[-1]
        self._samplers = {
            (channel["target"]["node"], channel["target"]["path"]): animation["samplers"][channel["sampler"]]
            for channel in animation["channels"]
        }

    @property
    def seconds(self):
        return max(self._read(sampler["input"])[-1] for sampler in self._samplers.values())

    def node(self, name):
        """By its own name, or by the name in the rig that `character` gave it."""
        return next(i for i, n in enumerate(self.nodes) if name in (n.get("extras", {}).get("bone"), n.get("name")))

    def world(self, node, times):
        """(times, 4, 4)."""
        local = np.tile(np.eye(4), (len(times), 1, 1))
        rotations = Rotation.from_quat(self._values(node, "rotation", times, (0, 0, 0, 1))).as_matrix()
        local[:, :3, :3] = rotations * self.nodes[node].get("scale", 1)
        local[:, :3, 3] = self._values(node, "translation", times, (0, 0, 0))
        if "matrix" in self.nodes[node]:
            local[:] = np.reshape(self.nodes[node]["matrix"], (4, 4)).T
        return self.world(self._parents[node], times) @ local if node in self._parents else local

    def places(self, node, times):
        return self.world(node, times)[:, :3, 3]

    def weights(self, node, times):
        """Each morph target's weights, by its name."""
        names = self.document["meshes"][self.nodes[node]["mesh"]]["extras"]["targetNames"]
        return dict(zip(names, self._values(node, "weights", times, np.zeros(len(names))).T, strict=True))

    def _values(self, node, path, times, default):
        if (node, path) not in self._samplers:
            return np.tile(self.nodes[node].get(path, default), (len(times), 1))
        keys, values = (self._read(self._samplers[node, path][part]) for part in ("input", "output"))
        return np.column_stack([np.interp(times, keys, column) for column in values.reshape(len(keys), -1).T])

    def _read(self, accessor):
        view = self.document["bufferViews"][self.document["accessors"][accessor]["bufferView"]]
        return np.frombuffer(self.binary, "<f4", view["byteLength"] // 4, view["byteOffset"])
