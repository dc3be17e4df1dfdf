"""Which node of a plain glTF character is which bone of the rig.

The trunk and limbs are found as those of any motion file are. This adds the spine, the fingers and the eyes.
"""

import math
import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from agent.arrays import Array
from agent.body import gltf, rig
from agent.body.geometry import lengths
from agent.body.vrm_extension import EYES
from agent.errors import UserError
from agent.motion import kinematics
from agent.motion.rigs.mapping import Anatomy, Choices, find_body
from agent.motion.rigs.names import LEFT, MAX_NAME, RIGHT, Hint, hints
from agent.motion.rigs.rig import Rig, check_size
from agent.motion.skeleton import HEAD, HIPS, LEFT_SHOULDER, RIGHT_SHOULDER

_FINGER_WORDS = ("thumb", "index|point|fore", "mid", "ring", "pink|little|small")
_BIPED_FINGERS = tuple(f"finger{number}" for number in range(len(rig.FINGERS)))  # as Rocketbox has them
_COUNTED_FINGERS = tuple(f"finger{number + 1}" for number in range(len(rig.FINGERS)))
_TIP = re.compile(r"(?:end|nub|tip|leaf)(?:[\W_]*[lr\d]*)$")
_EYE = re.compile(r"(?:left|right|(?<![a-z])[lr])?[\W_]*eye(?:ball)?(?:[\W_]*(?:left|right|[lr]))?[\W_\d]*$")
_PIVOT = "$AssimpFbx$"  # Assimp's converter splits each FBX bone's transform into nodes with this in their names
_LIMB_PARTS = {"wrist": ("upper_arm", "elbow"), "ankle": ("thigh", "knee")}

# Rigify's deforming bones hang from its control bones, or from nothing. These are the ones that they move with.
_DEFORMING = "def-"
_RIGIFY_PARENTS = {"upper_arm": "shoulder{side}", "shoulder": "spine003", "thigh": "spine"}
_RIGIFY_TRUNK = {"hips": "spine", "neck": "spine004", "head": "spine006"}


def find_bones(model: gltf.Model, mapping: Choices) -> dict[str, int]:
    """Returns the node of each of the rig's bones that the character has, and of its eyes."""
    nodes = skeleton_nodes(model)
    if not nodes:
        raise UserError("it has no skeleton: export the character with its armature")
    nodes, skeleton = _skeleton(model, nodes)
    anatomy = _anatomy(skeleton, _rigify_trunk(skeleton) | dict(mapping))
    if anatomy.sided and np.linalg.det(model.world[nodes[anatomy.joints[HIPS]]]) < 0:
        anatomy = anatomy.swapped()  # a negative scale has put the bones that are named left on the right
    hips, neck, head, *arms = anatomy.joints
    found = _trunk(skeleton, hips, neck if neck != head else -1, head)
    for side, arm in zip(rig.SIDES, (arms[:3], arms[3:]), strict=True):
        found |= {side + name: joint for name, joint in _arm(skeleton, arm, head).items()}

    def rightward(joint: int) -> float:
        left, right, own = np.array([skeleton.zero_pose[i] for i in (arms[0], arms[3], joint)])
        return float((right - left) @ own)

    for side, leg in zip(rig.SIDES, sorted(anatomy.legs, key=lambda leg: rightward(leg[0])), strict=False):
        found |= {side + name: joint for name, joint in zip(("UpperLeg", "LowerLeg", "Foot"), leg, strict=False)}
    eyes = [joint for joint in _below(skeleton, head) if _EYE.search(skeleton.names[joint].lower())]
    eyes = [joint for joint in eyes if skeleton.parents[joint] not in eyes]
    if len(eyes) == len(EYES):
        found |= zip(EYES, sorted(eyes, key=rightward), strict=True)
    return {name: nodes[joint] for name, joint in found.items()}


def find_facing(model: gltf.Model, nodes: dict[str, int]) -> Array:
    """Returns the rotation that stands a character along +Y and faces it along +Z, whatever its file's axes are."""
    left, right, hips = (model.world[nodes[name], :3, 3] for name in ("leftUpperArm", "rightUpperArm", "hips"))
    trunk = (left + right) / 2 - hips
    up = np.sign(trunk) * (np.abs(trunk) == np.abs(trunk).max())
    up /= lengths(up)
    leftward = left - right - up * (up @ (left - right))
    return np.array(kinematics.conjugate(kinematics.aimed(leftward, up)))


def skeleton_nodes(model: gltf.Model) -> list[int]:
    """Returns the nodes that may be bones, with parents first."""
    nodes = model.document.nodes
    deforming = [i for i in model.order if _DEFORMING in nodes[i].name.lower()]
    if any(_rigify_name(nodes[i].name) == "spine" for i in deforming):
        return deforming
    return [i for i in model.order if (nodes[i].mesh < 0 or nodes[i].children) and _PIVOT not in nodes[i].name]


def end_nodes(model: gltf.Model, node: int) -> list[int]:
    """Returns the node's children that have none of their own. Assimp's pivots in between do not count."""
    nodes = model.document.nodes
    children = list(nodes[node].children)
    for child in children:
        if _PIVOT in nodes[child].name:
            children += nodes[child].children
    return [child for child in children if not nodes[child].children]


def _skeleton(model: gltf.Model, nodes: list[int]) -> tuple[list[int], Rig]:
    """Joins the nodes into one tree in the world's axes. Returns them in that tree's order, and the tree."""
    names = {i: model.document.nodes[i].name or f"node {i}" for i in nodes}
    parents: dict[int, int] = {}
    for node in model.order:
        above = model.parents.get(node, -1)
        parents[node] = above if above in names else parents.get(above, -1)
    for node, parent in (*_rigify_links(names, parents), *_limb_links(model, names)):
        if parent >= 0 and node not in model.ancestry(parent):
            parents[node] = parent
    below: dict[int, list[int]] = {}
    for node in nodes:
        below.setdefault(parents[node], []).append(node)
    order = below.get(-1, [])
    for node in order:
        order += below.get(node, [])
    index = {node: i for i, node in enumerate(order)}
    above_each = tuple(index.get(parents[node], -1) for node in order)
    check_size(above_each)
    places = np.vstack([model.world[order, :3, 3], np.zeros(3)])  # a root's parent, -1, lies at the origin
    if not np.isfinite(places).all():
        raise ValueError("its bones have no place")
    offsets = places[:-1] - places[list(above_each)]
    return order, Rig(tuple(names[node] for node in order), above_each, tuple(map(tuple, offsets.tolist())))


def _rigify_links(names: dict[int, str], parents: dict[int, int]) -> Iterator[tuple[int, int]]:
    """Yields each of Rigify's limbs that has no parent, with the bone that it moves with, or -1."""
    nodes = {_rigify_name(name): node for node, name in names.items()}
    for name, node in nodes.items():
        if parents[node] < 0 and name[:-1] in _RIGIFY_PARENTS:
            yield node, nodes.get(_RIGIFY_PARENTS[name[:-1]].format(side=name[-1]), -1)


def _limb_links(model: gltf.Model, names: dict[int, str]) -> Iterator[tuple[int, int]]:
    """Yields each hand or foot that hangs outside its limb, as a target for inverse kinematics, with the limb's end."""
    known = dict(zip(names, hints(list(names.values())), strict=True))
    for (end, parts), side in product(_LIMB_PARTS.items(), (LEFT, RIGHT)):
        ends = [node for node in names if known[node] == Hint(end, side)]
        limb = [node for part in parts for node in names if known[node] == Hint(part, side)]
        if ends and limb and all(set(limb).isdisjoint(model.ancestry(node)) for node in ends):
            yield ends[0], limb[-1]


def _rigify_name(name: str) -> str:
    """`DEF-upper_arm.L` gives `upper_arml`, also once three.js has dropped its dots or Sketchfab has numbered it."""
    return re.sub(r"^.*(?:def-|:|(?=spine))|\.|_\d+$", "", name[-MAX_NAME:].lower())


def _rigify_trunk(skeleton: Rig) -> dict[str, str]:
    """Returns the names of a Rigify rig's hips, neck and head, which are all `spine`. Other rigs give nothing."""
    names = {_rigify_name(name): name for name in skeleton.names}
    if not names.keys() >= set(_RIGIFY_TRUNK.values()):
        return {}
    return {joint: names[name] for joint, name in _RIGIFY_TRUNK.items()}


def _anatomy(skeleton: Rig, choices: dict[str, str]) -> Anatomy:
    anatomy = find_body(skeleton, tuple(choices.items()))
    if min(anatomy.joints[HIPS], anatomy.joints[HEAD]) < 0:
        raise UserError("cannot tell which joints are the hips and the head: name them with --mapping FILE")
    left, right = (skeleton.zero_pose[anatomy.joints[shoulder]] for shoulder in (LEFT_SHOULDER, RIGHT_SHOULDER))
    return anatomy if anatomy.sided or left[0] > right[0] else anatomy.swapped()  # glTF's characters face +Z


def _trunk(skeleton: Rig, hips: int, neck: int, head: int) -> dict[str, int]:
    """Returns the trunk's joints. A spine of over three bones gives its first, middle and last."""
    under = set(skeleton.ancestry(hips))
    spine = [joint for joint in skeleton.ancestry(neck if neck >= 0 else head) if joint not in under][:0:-1]
    if len(spine) > 3:
        spine = [spine[0], spine[len(spine) // 2], spine[-1]]
    found = {"hips": hips, "head": head} | dict(zip(("spine", "chest", "upperChest"), spine, strict=False))
    return found | {"neck": neck} if neck >= 0 else found


def _arm(skeleton: Rig, arm: list[int], head: int) -> dict[str, int]:
    """Returns an arm's joints under the rig's names, less their side."""
    found = dict(zip(("UpperArm", "LowerArm", "Hand"), arm, strict=True))
    trunk = set(skeleton.ancestry(head))
    if collar := [joint for joint in skeleton.ancestry(arm[0]) if joint not in trunk][:0:-1]:
        parts = [hint.part for hint in hints(skeleton.names)]
        found["Shoulder"] = next((joint for joint in collar if parts[joint] in ("collar", "shoulder")), collar[0])
    return found | _hand(skeleton, arm[2])


def _hand(skeleton: Rig, wrist: int) -> dict[str, int]:
    """Returns the fingers' joints, read by the naming scheme that accounts for the most of them."""
    readings = [_named_fingers(skeleton, wrist, words) for words in (_FINGER_WORDS, _BIPED_FINGERS, _COUNTED_FINGERS)]
    fingers = max(readings, key=lambda chains: len({joint for chain in chains.values() for joint in chain}))
    found: dict[str, int] = {}
    for finger, chain in (fingers or _fingers_by_shape(skeleton, wrist)).items():
        bones = [joint for joint in chain if skeleton.lengths[joint] and not _TIP.search(skeleton.names[joint].lower())]
        if finger != "Thumb" and len(bones) > 1 and skeleton.lengths[bones[1]] > skeleton.distance(bones[0], wrist):
            del bones[0]  # it lies within the palm
        names = [name.removeprefix("left") for name in rig.finger_joints("left", finger)[:-1]]
        found |= zip(names, bones, strict=False)
    return found


def _named_fingers(skeleton: Rig, wrist: int, patterns: tuple[str, ...]) -> dict[str, list[int]]:
    hand = skeleton.names[wrist].lower()
    names = {joint: skeleton.names[joint].lower() for joint in _below(skeleton, wrist)}
    fingers = {}
    for finger, pattern in zip(rig.FINGERS, patterns, strict=True):
        shared = len(re.findall(pattern, hand))  # a prefix such as "Spring:" is in every name
        if named := [joint for joint, name in names.items() if len(re.findall(pattern, name)) > shared]:
            fingers[finger] = max(map(skeleton.chain, named), key=len)  # and not a prop's `AttachPoint`
    return fingers


def _fingers_by_shape(skeleton: Rig, wrist: int) -> dict[str, list[int]]:
    """The thumb begins nearest to the wrist, and the other fingers follow in the order of their distance from it."""
    chains = [skeleton.chain(child) for child in skeleton.children[wrist] if skeleton.children[child]]
    if len(chains) < 2:
        return {}
    thumb = min(chains, key=lambda chain: skeleton.lengths[chain[0]])
    chains.remove(thumb)
    chains.sort(key=lambda chain: math.dist(skeleton.zero_pose[chain[0]], skeleton.zero_pose[thumb[1]]))
    return dict(zip(rig.FINGERS, [thumb, *chains], strict=False))


def _below(skeleton: Rig, joint: int) -> list[int]:
    """Returns a joint's children, their children, and so on."""
    found = list(skeleton.children[joint])
    for child in found:
        found += skeleton.children[child]
    return found
