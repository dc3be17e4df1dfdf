"""Poses as packets of the VMC protocol."""

import struct

import numpy as np
from pythonosc.osc_message_builder import OscMessageBuilder

from agent.animation import rig
from agent.arrays import Array

BONES_PER_PACKET = 13  # keeps a datagram under 1500 bytes

# Unity's space is left-handed: X is mirrored.
_POSITION_SIGNS, _ROTATION_SIGNS = (-1.0, 1.0, 1.0), (1.0, -1.0, -1.0, 1.0)
_BUNDLE = b"#bundle\0" + struct.pack(">Q", 1)  # time tag 1: at once
_UNTURNED = (0.0, 0.0, 0.0, 1.0)


def _element(address: str, *arguments: str | float) -> bytes:
    builder = OscMessageBuilder(f"/VMC/Ext/{address}")
    for argument in arguments:
        builder.add_arg(argument)
    message = builder.build().dgram
    return struct.pack(">i", len(message)) + message


# Only a message's last floats change from frame to frame, so all that precedes them is encoded once.
_BONES = [
    _element("Bone/Pos", rig.unity_name(rig.NAMES[i]), *(rig.OFFSETS[i] * _POSITION_SIGNS).tolist(), *_UNTURNED)[:-16]
    for i in rig.BONES
]
_ROOT = _element("Root/Pos", "root", 0.0, 0.0, 0.0, *_UNTURNED)
_CLOSE = _element("OK", 1) + _element("T", 0.0)[:-4]


def to_packets(pose: Array, t: float) -> list[bytes]:
    """The datagrams of one frame, from (joints, 4) local rotations."""
    rotations = np.asarray(pose[rig.BONES] * _ROTATION_SIGNS, ">f4").tobytes()
    elements = [_ROOT, *(bone + rotations[16 * i : 16 * i + 16] for i, bone in enumerate(_BONES))]
    elements.append(_CLOSE + struct.pack(">f", t))
    return [_BUNDLE + b"".join(elements[i : i + BONES_PER_PACKET]) for i in range(0, len(elements), BONES_PER_PACKET)]
