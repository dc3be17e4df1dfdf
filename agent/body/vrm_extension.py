"""What a VRM 0.x or 1.0 file says of its own bones and expressions."""

from collections.abc import Iterator

import msgspec

from agent.body import gltf, rig
from agent.body.shapes import Morph

EYES = ("leftEye", "rightEye")
# VRM 0.x's names for the presets that VRM 1.0 renamed. The VMC protocol uses the old ones too.
_OLD_PRESETS = {"aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O"}
_OLD_PRESETS |= {"happy": "Joy", "relaxed": "Fun", "sad": "Sorrow"}
_OLD_FULL_WEIGHT = 100


class _Part(msgspec.Struct, rename="camel"):
    pass


class _Bone(_Part):
    node: int = -1
    bone: str = ""


class _Humanoid(_Part):
    human_bones: dict[str, _Bone] | list[_Bone]  # a list in VRM 0.x


class _Bind(_Part):
    node: int = -1
    mesh: int = -1  # in VRM 0.x
    index: int = -1
    weight: float = 0.0


class _Expression(_Part):
    morph_target_binds: list[_Bind] = []


class _Expressions(_Part):
    preset: dict[str, _Expression] = {}
    custom: dict[str, _Expression] = {}


class _OldExpression(_Part):
    name: str = ""
    preset_name: str = "unknown"
    binds: list[_Bind] = []


class _OldExpressions(_Part):
    blend_shape_groups: list[_OldExpression] = []


class Vrm(_Part):
    humanoid: _Humanoid
    expressions: _Expressions | None = None
    blend_shape_master: _OldExpressions | None = None

    @classmethod
    def of(cls, document: gltf.Document) -> "Vrm | None":
        text = document.extensions.get("VRMC_vrm") or document.extensions.get("VRM")
        return msgspec.json.decode(text, type=cls) if text else None

    @property
    def is_old(self) -> bool:
        """Says whether it is a VRM 0.x, which faces -Z and has no bone rotated at rest."""
        return isinstance(self.humanoid.human_bones, list)

    def nodes(self) -> dict[str, int]:
        """Returns the node of each bone that the rig has, and of the eyes."""
        bones, names = self.humanoid.human_bones, [*rig.NAMES, *EYES]
        if isinstance(bones, list):  # where the thumb's bones are counted as a finger's
            renamed = {rig.unity_name(name).lower(): name for name in names}
            bones = {renamed.get(bone.bone.lower(), ""): bone for bone in bones}
        return {name: bones[name].node for name in names if name in bones and bones[name].node >= 0}

    def morphs(self, document: gltf.Document) -> Iterator[tuple[str, Morph]]:
        """Yields each expression's name, once for every morph target that it moves."""
        if self.expressions:
            for name, expression in (self.expressions.custom | self.expressions.preset).items():
                for bind in expression.morph_target_binds:
                    yield _OLD_PRESETS.get(name, name), Morph(bind.node, bind.index, bind.weight)
        showing = {node.mesh: i for i, node in enumerate(document.nodes)}
        for group in self.blend_shape_master.blend_shape_groups if self.blend_shape_master else ():
            name = group.name if group.preset_name in ("", "unknown") else group.preset_name
            for bind in group.binds:
                yield name, Morph(showing.get(bind.mesh, -1), bind.index, bind.weight / _OLD_FULL_WEIGHT)
