"""An avatar's `Body`, from the skeleton and the skin of its VRM 0.x or 1.0 file."""

from pathlib import Path

import msgspec
import numpy as np

from agent.arrays import Array
from agent.body import gltf, rig
from agent.body.bulk import measure_bulk
from agent.body.geometry import lengths
from agent.body.proportions import STANDARD, Body
from agent.errors import UserError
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


def read_vrm(path: Path) -> Body:
    try:
        with path.open("rb") as file:
            return parse_vrm(file.read(MAX_VRM_BYTES + 1))
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"cannot use {path}: {error}") from None


def parse_vrm(data: bytes) -> Body:
    if len(data) > MAX_VRM_BYTES:
        raise UserError(f"it is over the limit of {MAX_VRM_BYTES >> 20} MB")
    if not data.startswith(b"glTF"):
        raise UserError("it is not a VRM: export the avatar as VRM 0.x or 1.0")
    try:
        with np.errstate(all="ignore"):  # what is not finite is refused when the body is checked
            return _measure(gltf.Model(data, gltf.Document[_Extensions]))
    except (ValueError, LookupError, RecursionError, msgspec.DecodeError) as error:
        cause = "it refers to a part that it does not have" if isinstance(error, LookupError) else error
        raise UserError(f"it is damaged ({cause}): download or export it again") from None


def _measure(model: gltf.Model[_Extensions]) -> Body:
    nodes, facing = _humanoid(model.document.extensions or _Extensions())
    model.check_images()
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


def _humanoid(extensions: _Extensions) -> tuple[dict[str, int], Array]:
    """The node of each bone that the rig has, and the signs that make the avatar face +Z."""
    if not (vrm := extensions.new or extensions.old):
        raise UserError("it is a glTF model, not a VRM humanoid: export it as VRM 0.x or 1.0")
    bones = vrm.humanoid.human_bones
    if isinstance(bones, list):  # where the thumb's bones are counted as a finger's
        renamed = {rig.unity_name(name).lower(): name for name in rig.NAMES}
        bones = {renamed.get(bone.bone.lower(), ""): bone for bone in bones}
    nodes = {name: bones[name].node for name in rig.NAMES if name in bones and bones[name].node >= 0}
    if lacking := [name for name in REQUIRED if name not in nodes]:
        raise UserError(f"its humanoid has no bone `{lacking[0]}`: assign that bone, and export it again")
    return nodes, np.ones(3) if extensions.new else _FACING_BACK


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
