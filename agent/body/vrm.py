"""An avatar's `Body`, from the skeleton and the skin of its VRM 0.x or 1.0 file."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from agent.arrays import Array
from agent.body import gltf, rig
from agent.body.bulk import measure_bulk
from agent.body.geometry import lengths
from agent.body.proportions import STANDARD, Body
from agent.errors import UserError
from agent.motion import kinematics
from agent.motion.skeleton import ARM_M

MAX_VRM_BYTES = 128 << 20
LIMBS = ("UpperArm", "LowerArm", "Hand")
REQUIRED = ("hips", "spine", "head", *(side + name for side in rig.SIDES for name in LIMBS))
TIP_SHARES = 0.3, 2.0  # a fingertip's node is believed at these multiples of the usual distance

_FACING_BACK = np.array([-1.0, 1.0, -1.0])  # a VRM 0.x faces -Z

Places = dict[str, Array]


class _Bone(msgspec.Struct):
    node: int = -1
    bone: str = ""


class _Humanoid(msgspec.Struct, rename="camel"):
    human_bones: dict[str, _Bone] | list[_Bone]  # a list in VRM 0.x


class _Vrm(msgspec.Struct):
    humanoid: _Humanoid


class _Extensions(msgspec.Struct):
    new: _Vrm | None = msgspec.field(name="VRMC_vrm", default=None)
    old: _Vrm | None = msgspec.field(name="VRM", default=None)


class OriginalBone(NamedTuple):
    """A bone at rest as its file has it. VRM 1.0 lets the bones of a T-pose have any rotation."""

    position: Array  # from its parent node, along that node's axes
    parent_rotation: Array  # in the world
    rotation: Array


class Avatar(NamedTuple):
    body: Body
    original_bones: dict[str, OriginalBone]  # empty for a VRM 0.x, whose bones are never rotated at rest


def read_vrm(path: Path) -> Avatar:
    try:
        with path.open("rb") as file:
            return _parse(file.read(MAX_VRM_BYTES + 1))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"cannot use {path}: {error}") from None


def parse_vrm(data: bytes) -> Body:
    return _parse(data).body


def _parse(data: bytes) -> Avatar:
    if len(data) > MAX_VRM_BYTES:
        raise UserError(f"it is over the limit of {MAX_VRM_BYTES >> 20} MB")
    if not data.startswith(b"glTF"):
        raise UserError("it is not a VRM: export the avatar as VRM 0.x or 1.0")
    try:
        with np.errstate(all="ignore"):  # what is not finite is refused when the body is checked
            model = gltf.Model(data, gltf.Document[_Extensions])
            extensions = model.document.extensions or _Extensions()
            nodes = _humanoid(extensions)
            model.check_images()
            if not extensions.new:
                return Avatar(_measure(model, nodes, _FACING_BACK), {})
            originals = {name: _original(model, node) for name, node in nodes.items()}
            return Avatar(_measure(model, nodes, np.ones(3)), originals)
    except (ValueError, LookupError, RecursionError, msgspec.DecodeError) as error:
        cause = "it refers to a part that it does not have" if isinstance(error, LookupError) else error
        raise UserError(f"it is damaged ({cause}): download or export it again") from None


def _original(model: gltf.Model[_Extensions], node: int) -> OriginalBone:
    own = model.world[node]
    parent = model.world[model.parents[node]] if node in model.parents else np.eye(4)
    rotations = (np.array(kinematics.aimed(matrix[:3, 0], matrix[:3, 1])) for matrix in (parent, own))
    return OriginalBone(np.linalg.solve(parent, own[:, 3])[:3], *rotations)


def _measure(model: gltf.Model[_Extensions], nodes: dict[str, int], facing: Array) -> Body:
    skin, world = model.skin(), model.world[:, :3, 3] * facing
    origin = (world[nodes["leftUpperArm"]] + world[nodes["rightUpperArm"]]) / 2
    arms = np.array([[world[nodes[side + name]] for name in LIMBS] for side in rig.SIDES])
    scale = float(lengths(np.diff(arms, axis=1)).sum() / 2 / ARM_M)
    if not (np.isfinite(world[list(nodes.values())]).all() and 0 < scale < np.inf):
        raise ValueError("its bones have no length")
    if not arms[0, 0, 0] > arms[1, 0, 0]:
        raise UserError("it faces backwards, or has its left and right bones swapped: export it again")
    world = (world - origin) / scale
    places = {name: world[node] for name, node in nodes.items()}
    # Many avatars end the fingers and head with a node that is not in the humanoid. Hair and skirts are longer chains.
    children = [node.children for node in model.document.nodes]
    ends = {name: [end for end in children[node] if not children[end]] for name, node in nodes.items()}
    places = _completed(places, {name: world[ends[name]] for name in nodes})
    points = (skin.points * facing - origin) / scale
    moved = {name: points[np.isin(skin.nodes, [node, *ends[name]])] for name, node in nodes.items()}
    fields = measure_bulk(places, moved)
    missing = [rig.NAMES[bone] for bone in rig.BONES if rig.NAMES[bone] not in nodes]
    fields |= {"joints": places, "missing": missing, "scale": scale, "origin": origin}
    return msgspec.convert(msgspec.to_builtins(fields, enc_hook=lambda array: array.tolist()), Body)


def _humanoid(extensions: _Extensions) -> dict[str, int]:
    """The node of each bone that the rig has."""
    if not (vrm := extensions.new or extensions.old):
        raise UserError("it is a glTF model, not a VRM humanoid: export it as VRM 0.x or 1.0")
    bones = vrm.humanoid.human_bones
    if isinstance(bones, list):  # where the thumb's bones are counted as a finger's
        renamed = {rig.unity_name(name).lower(): name for name in rig.NAMES}
        bones = {renamed.get(bone.bone.lower(), ""): bone for bone in bones}
    nodes = {name: bones[name].node for name in rig.NAMES if name in bones and bones[name].node >= 0}
    if lacking := [name for name in REQUIRED if name not in nodes]:
        raise UserError(f"its humanoid has no bone `{lacking[0]}`: assign that bone, and export it again")
    return nodes


def _completed(known: Places, children: Places) -> Places:
    """Every joint. One that the avatar lacks lies on its parent, unless it is part of a finger."""
    places = dict(known)
    for i, name in enumerate(rig.NAMES):
        parent = rig.PARENT_NAMES[name]
        if name in places:
            continue
        places[name] = places[parent]
        if any(finger in name for finger in rig.FINGERS):
            usual = _finger_bone(places, i)
            ends = children[parent] if parent in known and name.endswith("End") else np.zeros((0, 3))
            shares = (ends - places[parent]) @ usual / (usual @ usual)
            believed = ends[(shares > TIP_SHARES[0]) & (shares < TIP_SHARES[1])]
            places[name] = believed[0] if len(believed) else places[parent] + usual
    return places


def _finger_bone(places: Places, joint: int) -> Array:
    """A joint's likely offset: the standard one, or past the knuckle, the bone before it in standard proportion."""
    parent = rig.PARENTS[joint]
    before = rig.NAMES[rig.PARENTS[parent]]
    if before.endswith(("LowerArm", "Hand")):
        return np.array(STANDARD.offsets[joint])
    ratio = lengths(STANDARD.offsets[joint]) / lengths(STANDARD.offsets[parent])
    offset: Array = (places[rig.NAMES[parent]] - places[before]) * ratio
    return offset
