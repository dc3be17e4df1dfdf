"""Frames as packets of the VMC protocol."""

import struct

import numpy as np
from pythonosc.osc_message_builder import OscMessageBuilder

from agent.animation.animator import FACE
from agent.animation.head import MAX_EYES
from agent.arrays import Array
from agent.body import rig
from agent.body.proportions import STANDARD, Body
from agent.body.vrm import OriginalBone
from agent.motion import kinematics
from agent.motion.vectors import on_arrays

MESSAGES_PER_PACKET = 13  # keeps a datagram under 1500 bytes
# The protocol uses VRM 0.x's names for every avatar. They follow `FACE`, with each eye angle in two halves.
BLEND_SHAPES = ("A", "I", "U", "E", "O", "Blink", "LookLeft", "LookDown", "LookRight", "LookUp")

# Unity's space is left-handed: X is mirrored.
_POSITION_SIGNS, _ROTATION_SIGNS = (-1.0, 1.0, 1.0), (1.0, -1.0, -1.0, 1.0)
_BUNDLE = b"#bundle\0" + struct.pack(">Q", 1)  # time tag 1: at once
_UNTURNED = (0.0, 0.0, 0.0, 1.0)
_EYES = FACE.index("eyesLeft")


class VmcEncoder:
    """Only a message's last floats change from frame to frame, so all that precedes them is encoded once."""

    def __init__(self, body: Body = STANDARD, originals: dict[str, OriginalBone] | None = None) -> None:
        """With `originals`, it sends the transforms of the avatar's own nodes, instead of normalised bones'."""
        self._bones = [bone for bone in rig.BONES if rig.NAMES[bone] not in body.missing]
        names = [rig.unity_name(rig.NAMES[bone]) for bone in self._bones]
        offsets, self._at_rest = body.own_offsets[self._bones], None
        if originals:
            offsets, parents, own = map(np.array, zip(*(originals[rig.NAMES[i]] for i in self._bones), strict=True))
            self._at_rest = on_arrays(kinematics.conjugate, parents), own
        places = (offsets * _POSITION_SIGNS).tolist()
        self._bone_openings = [_opening("Bone/Pos", 4, name, *place) for name, place in zip(names, places, strict=True)]
        self._blend_openings = [_opening("Blend/Val", 1, name) for name in BLEND_SHAPES]
        self._root = _element("Root/Pos", "root", 0.0, 0.0, 0.0, *_UNTURNED)
        self._closing = _element("Blend/Apply") + _element("OK", 1) + _opening("T", 1)

    def packets(self, rotations: Array, face: Array, t: float) -> list[bytes]:
        """The datagrams of one frame, from (joints, 4) local rotations and (FACE,) values."""
        rotations = rotations[self._bones]
        if self._at_rest:
            undo_parents, own = self._at_rest
            rotations = kinematics.multiply(undo_parents, kinematics.multiply(rotations, own))
        eyes = face[_EYES:] / MAX_EYES
        weights = np.concatenate([face[:_EYES], eyes, -eyes]).clip(0, 1)
        elements = [
            self._root,
            *_completed(self._bone_openings, rotations * _ROTATION_SIGNS),
            *_completed(self._blend_openings, weights),
            self._closing + struct.pack(">f", t),
        ]
        starts = range(0, len(elements), MESSAGES_PER_PACKET)
        return [_BUNDLE + b"".join(elements[start : start + MESSAGES_PER_PACKET]) for start in starts]


def _element(address: str, *arguments: str | float) -> bytes:
    builder = OscMessageBuilder(f"/VMC/Ext/{address}")
    for argument in arguments:
        builder.add_arg(argument)
    message = builder.build().dgram
    return struct.pack(">i", len(message)) + message


def _opening(address: str, floats: int, *arguments: str | float) -> bytes:
    """An element that still lacks the values of its last `floats` arguments."""
    return _element(address, *arguments, *[0.0] * floats)[: -4 * floats]


def _completed(openings: list[bytes], values: Array) -> list[bytes]:
    encoded = values.astype(">f4").tobytes()
    size = len(encoded) // len(openings)
    return [opening + encoded[i * size : (i + 1) * size] for i, opening in enumerate(openings)]
