"""The one reader of users' characters: a humanoid GLB, or a VRM 0.x or 1.0."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from agent.arrays import Array
from agent.body import gltf, humanoid, rig
from agent.body.geometry import lengths
from agent.body.measuring import LIMBS, measure_body
from agent.body.proportions import Body
from agent.body.shapes import Shapes, find_shapes
from agent.body.vrm_extension import EYES, Vrm
from agent.errors import UserError
from agent.files import naming, within
from agent.motion import kinematics
from agent.motion.rigs.mapping import Choices, read_mapping
from agent.motion.rigs.names import hints

MAX_AVATAR_BYTES = 128 << 20
REQUIRED = ("hips", "spine", "head", *(side + name for side in rig.SIDES for name in LIMBS))

_FACING_BACK = (0.0, 1.0, 0.0, 0.0)


class Avatar(NamedTuple):
    body: Body
    model: gltf.Model
    facing: Array  # the rotation from the file's axes to gesture space's
    bones: dict[str, int]  # the node of each of the rig's bones that it has
    eyes: dict[str, int]  # the node of each eye's bone
    followers: dict[int, str]  # nodes that move skin and hang from none of those bones, with the bone that each follows
    shapes: Shapes
    vrm: Vrm | None


def read_avatar(path: Path, mapping: Path | None = None) -> Avatar:
    """Reads a character. `mapping` is a CSV that names the bones that a GLB's own names and shape do not reveal."""
    choices = read_mapping(mapping) if mapping else ()
    with naming(path, "read"), path.open("rb") as file:
        data = file.read(MAX_AVATAR_BYTES + 1)
    with within(f"cannot use {path}"):
        return parse_avatar(data, choices)


def parse_avatar(data: bytes, mapping: Choices = ()) -> Avatar:
    if len(data) > MAX_AVATAR_BYTES:
        raise UserError(f"it is over the limit of {MAX_AVATAR_BYTES >> 20} MB")
    if not data.startswith(b"glTF"):
        raise UserError("it is not a GLB or a VRM: export the character as binary glTF (.glb), or as VRM 0.x or 1.0")
    try:
        with np.errstate(all="ignore"):  # what is not finite is refused when the body is checked
            return _avatar(gltf.Model(data), mapping)
    except (ValueError, LookupError, ZeroDivisionError, RecursionError, msgspec.DecodeError) as error:
        cause = "it refers to a part that it does not have" if isinstance(error, LookupError) else error
        raise UserError(f"it is damaged ({cause}): download or export it again") from None


def _avatar(model: gltf.Model, mapping: Choices) -> Avatar:
    vrm = Vrm.of(model.document)
    if vrm and mapping:
        raise UserError("it is a VRM, which names its own bones: leave out --mapping")
    bones = vrm.nodes() if vrm else humanoid.find_bones(model, mapping)
    eyes = {name: bones.pop(name) for name in EYES if name in bones}
    if lacking := [name for name in REQUIRED if name not in bones]:
        raise UserError(f"its humanoid has no bone `{lacking[0]}`: add or assign that bone, and export it again")
    if len({*bones.values(), *eyes.values()}) < len(bones) + len(eyes):
        raise UserError("one of its nodes would be two bones: give each bone a node of its own")
    model.check_images()
    if vrm:
        facing = np.array(_FACING_BACK if vrm.is_old else kinematics.IDENTITY)
    else:
        facing = humanoid.find_facing(model, bones)
    body = measure_body(model, bones, facing)
    shapes = find_shapes(model.document, vrm.morphs(model.document) if vrm else ())
    return Avatar(body, model, facing, bones, eyes, _followers(model, bones, facing), shapes, vrm)


def _followers(model: gltf.Model, bones: dict[str, int], facing: Array) -> dict[int, str]:
    """Gives a bone to follow to each node that moves skin but hangs from no bone of the rig.

    Clothes with their own copy of the skeleton follow the bones of the same names. Other nodes, such as Rigify's face,
    follow the part of the trunk at their height.
    """
    nodes = model.document.nodes
    heights = kinematics.rotate(facing, model.world[:, :3, 3])[:, 1]
    namesakes = {nodes[node].name: bone for bone, node in bones.items() if nodes[node].name}
    starts: dict[str, int] = {bone: bones[bone] for bone in ("spine", "chest", "upperChest") if bone in bones}
    starts["head"] = bones.get("neck", bones["head"])
    loose = {joint for skin in model.document.skins for joint in skin.joints} & set(humanoid.skeleton_nodes(model))
    loose -= model.with_descendants(bones.values())
    loose -= {ancestor for node in bones.values() for ancestor in model.ancestry(node)}
    _check_alone(model, bones, loose)
    followers = {}
    for node in sorted(loose):
        if nodes[node].name in namesakes:
            followers[node] = namesakes[nodes[node].name]
        elif model.parents.get(node) not in loose:
            below = [bone for bone, start in starts.items() if heights[start] <= heights[node]]
            followers[node] = below[-1] if below else "hips"
    return followers


def _check_alone(model: gltf.Model, bones: dict[str, int], loose: set[int]) -> None:
    """Refuses a skeleton that stands beside the character's own. It would be moved as clothes are, and torn apart."""
    places = model.world[:, :3, 3]
    known = hints([node.name for node in model.document.nodes])
    hips, head = places[bones["hips"]], places[bones["head"]]
    if any(known[node].part == "hips" and lengths(places[node] - hips) > lengths(head - hips) for node in loose):
        raise UserError("it holds more than one character: export the one that is to speak by itself")
