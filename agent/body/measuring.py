"""An avatar's `Body`, measured from its skeleton and its skin."""

import msgspec
import numpy as np

from agent.arrays import Array
from agent.body import gltf, rig
from agent.body.bulk import measure_bulk
from agent.body.geometry import arc, lengths
from agent.body.humanoid import end_nodes
from agent.body.proportions import STANDARD, Body
from agent.errors import UserError
from agent.motion import kinematics
from agent.motion.skeleton import ARM_M

LIMBS = ("UpperArm", "LowerArm", "Hand")
TIP_SHARES = 0.3, 2.0  # a fingertip's node is believed at these multiples of the usual distance

Places = dict[str, Array]


def measure_body(model: gltf.Model, nodes: dict[str, int], facing: Array) -> Body:
    """Measures a body. `nodes` has each bone's node, and `facing` turns the file's axes into gesture space's."""
    skin = model.skin()
    world = kinematics.rotate(facing, model.world[:, :3, 3])
    origin = (world[nodes["leftUpperArm"]] + world[nodes["rightUpperArm"]]) / 2
    arms = np.array([[world[nodes[side + name]] for name in LIMBS] for side in rig.SIDES])
    scale = float(lengths(np.diff(arms, axis=1)).sum() / 2 / ARM_M)
    if not (np.isfinite(world[list(nodes.values())]).all() and 0 < scale < np.inf):
        raise ValueError("its bones have no length")
    if not arms[0, 0, 0] > arms[1, 0, 0]:
        raise UserError("it faces backwards, or has its left and right bones swapped: export it again")
    world = (world - origin) / scale
    # Many avatars end the fingers and head with a node that is not in the humanoid. Hair and skirts are longer chains.
    ends = {name: end_nodes(model, node) for name, node in nodes.items()}
    known = {name: world[node] for name, node in nodes.items()}
    places = _completed(known, {name: world[ends[name]] for name in nodes})
    points = (kinematics.rotate(facing, skin.points) - origin) / scale
    between = _between(model, nodes)
    moved = {name: points[np.isin(skin.nodes, [node, *ends[name], *between[node]])] for name, node in nodes.items()}
    fields = measure_bulk(places, moved)
    missing = [rig.NAMES[bone] for bone in rig.BONES if rig.NAMES[bone] not in nodes]
    fields |= {"joints": places, "missing": missing, "scale": scale, "origin": origin}
    return msgspec.convert(msgspec.to_builtins(fields, enc_hook=lambda array: array.tolist()), Body)


def _between(model: gltf.Model, nodes: dict[str, int]) -> dict[int, list[int]]:
    """Returns the nodes between each bone's node and the next bones, such as a spine's fourth and fifth."""
    between: dict[int, list[int]] = {node: [] for node in nodes.values()}
    for node in between:
        way = model.ancestry(node)[1:]
        if above := [i for i, ancestor in enumerate(way) if ancestor in between]:
            between[way[above[0]]] += way[: above[0]]
    return between


def _completed(known: Places, children: Places) -> Places:
    """Returns every joint's place. One that the avatar lacks lies on its parent, unless it is part of a finger."""
    places = dict(known)
    for i, name in enumerate(rig.NAMES):
        parent = rig.PARENT_NAMES[name]
        if name in places:
            continue
        places[name] = places[parent]
        if any(finger in name for finger in rig.FINGERS):
            usual = _finger_bone(places, known, i)
            ends = children[parent] if parent in known and name.endswith("End") else np.zeros((0, 3))
            shares = (ends - places[parent]) @ usual / (usual @ usual)
            believed = ends[(shares > TIP_SHARES[0]) & (shares < TIP_SHARES[1])]
            places[name] = believed[0] if len(believed) else places[parent] + usual
    return places


def _finger_bone(places: Places, known: Places, joint: int) -> Array:
    """Estimates a missing joint's offset from the standard hand, or past the knuckle from the bone before it."""
    parent = rig.PARENTS[joint]
    before = rig.NAMES[rig.PARENTS[parent]]
    if before.endswith(("LowerArm", "Hand")):
        side = next(side for side in rig.SIDES if before.startswith(side))
        return kinematics.rotate(_hand_rotation(known, side), STANDARD.offsets[joint])
    ratio = lengths(STANDARD.offsets[joint]) / lengths(STANDARD.offsets[parent])
    offset: Array = (places[rig.NAMES[parent]] - places[before]) * ratio
    return offset


def _hand_rotation(known: Places, side: rig.Side) -> Array:
    """Returns the shortest rotation that points the standard hand along these knuckles, or else this forearm."""
    knuckles = [name for finger in rig.FINGERS[1:] if (name := f"{side}{finger}Proximal") in known]
    start, ends = (f"{side}Hand", knuckles) if knuckles else (f"{side}LowerArm", [f"{side}Hand"])
    own = np.mean([known[end] for end in ends], 0) - known[start]
    usual = np.mean([STANDARD.joints[end] for end in ends], 0) - STANDARD.joints[start]
    return arc(usual, own)
