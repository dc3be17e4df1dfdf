"""The shapes that an avatar's face can make, under one spelling of each name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent.body import gltf

# Applied in order, to a name in lower case.
_SPELLINGS = {
    r"^(?:.*\.)?(?:aa_vi_\d+_|v_)": "viseme",  # Rocketbox's AA_VI_10_aa, and VRChat's vrc.v_aa
    r"[._ ]l$": "left",
    r"[._ ]r$": "right",
    r"^.*\.(?=\D)|[^a-z]": "",  # the name of a mesh or a deformer before a dot, and all but letters
    r"^ak|^.*fcl(?:mth|all)": "",  # Rocketbox's AK_25_JawOpen, and VRoid's Fcl_MTH_A
    r"^.*fcleyeclose$": "blink",
    r"^viseme(?:([io])h|o(u))$": r"viseme\1\2",  # Oculus's other names for I, O and U
}
_LONGEST_NAME = 100


class Morph(NamedTuple):
    node: int
    target: int  # among the morph targets of that node's mesh
    weight: float  # when the shape is fully made


Shapes = dict[str, list[Morph]]


def shape_key(name: str) -> str:
    """Returns one spelling for `eyeBlinkLeft`, `eyeBlink_L` and `blendShape1.AK_09_EyeBlinkLeft`."""
    key = name[-_LONGEST_NAME:].lower()
    for pattern, replacement in _SPELLINGS.items():
        key = re.sub(pattern, replacement, key)
    return key


def find_shapes(document: gltf.Document, expressions: Iterable[tuple[str, Morph]] = ()) -> Shapes:
    """Returns the named morph targets. A VRM's `expressions` take the place of those with the same name."""
    meshes = {i: document.meshes[node.mesh] for i, node in enumerate(document.nodes) if node.mesh >= 0}
    named: Shapes = {}
    for node, mesh in meshes.items():
        for target, name in enumerate(mesh.target_names()):
            named.setdefault(shape_key(name), []).append(Morph(node, target, 1.0))
    declared: Shapes = {}
    for name, morph in expressions:
        if morph.node in meshes and 0 <= morph.target < len(meshes[morph.node].primitives[0].targets):
            declared.setdefault(shape_key(name), []).append(morph)
    return named | declared
