"""Frames as packets of the VMC protocol."""

import struct

import numpy as np
from pythonosc.osc_message_builder import OscMessageBuilder

from agent.animation import blendshapes
from agent.animation.animator import Frames
from agent.animation.nodes import NodePoser
from agent.animation.poses import straightening
from agent.arrays import Array
from agent.body import rig
from agent.body.avatar import Avatar
from agent.body.proportions import STANDARD
from agent.motion import kinematics
from agent.motion.vectors import on_arrays

MESSAGES_PER_PACKET = 13  # keeps a datagram under 1500 bytes

# Unity's space is left-handed, so X is mirrored. These are for a position and then a rotation.
_SIGNS = (-1.0, 1.0, 1.0, 1.0, -1.0, -1.0, 1.0)
_BUNDLE = b"#bundle\0" + struct.pack(">Q", 1)  # time tag 1: at once


class VmcEncoder:
    """Encodes frames. Only a message's last floats change, so all that precedes them is encoded once."""

    def __init__(self, avatar: Avatar | None = None, original: bool = True, face: str = "vrm") -> None:
        """Sends the transforms of the avatar's `original` nodes, or else of bones that are unrotated in a T-pose.

        `face` is the column of `blendshapes.csv` whose names it sends.
        """
        self._body = avatar.body if avatar else STANDARD
        self._poser = NodePoser(avatar) if avatar else None
        # The bones of a VRM 0.x are normalised already, and Unity turns such a file to face the other way.
        self._original = original and not (avatar and avatar.vrm and avatar.vrm.is_old)
        # A receiver takes a VRM's rest pose for its T-pose, but straightens the arms of any other character.
        self._to_t_pose = straightening(self._body if avatar and not avatar.vrm else STANDARD)
        self._bones = [bone for bone in rig.BONES if rig.NAMES[bone] not in self._body.missing]
        names = [rig.NAMES[bone] for bone in self._bones]
        if avatar and self._poser:
            names += self._poser.eyes
            self._columns = [self._poser.nodes.index((avatar.bones | avatar.eyes)[name]) for name in names]
            places = avatar.model.world[:, :3, 3]
            eyes = places[list(self._poser.eyes.values())] - places[avatar.bones["head"]]
            self._eye_offsets = kinematics.rotate(avatar.facing, eyes)
        gains = blendshapes.set_gains(face)
        self._gains = blendshapes.as_matrix(list(gains.values()))
        self._bone_openings = [_opening("Bone/Pos", len(_SIGNS), rig.unity_name(name)) for name in names]
        self._blend_openings = [_opening("Blend/Val", 1, name[0].upper() + name[1:]) for name in gains]
        self._root = _element("Root/Pos", "root", 0.0, 0.0, 0.0, *kinematics.IDENTITY)
        self._closing = _element("Blend/Apply") + _element("OK", 1) + _opening("T", 1)

    def packets(self, frames: Frames, t: float) -> list[bytes]:
        """Returns the datagrams of the first of `frames`."""
        weights = (blendshapes.channel_weights(frames.face)[0] @ self._gains).clip(0, 1)
        elements = [
            self._root,
            *_completed(self._bone_openings, self._transforms(frames) * _SIGNS),
            *_completed(self._blend_openings, weights),
            self._closing + struct.pack(">f", t),
        ]
        starts = range(0, len(elements), MESSAGES_PER_PACKET)
        return [_BUNDLE + b"".join(elements[start : start + MESSAGES_PER_PACKET]) for start in starts]

    def _transforms(self, frames: Frames) -> Array:
        """Returns each bone's position and rotation relative to its parent, as (bones, 7)."""
        if self._poser and self._original:
            return np.concatenate(self._poser.transforms(frames), -1)[0, self._columns]
        parents = self._to_t_pose[rig.PARENTS]
        rotations = kinematics.multiply(frames.rotations[0], on_arrays(kinematics.conjugate, self._to_t_pose))
        offsets = kinematics.rotate(parents, self._body.own_offsets)
        transforms = np.hstack([offsets, kinematics.multiply(parents, rotations)])[self._bones]
        transforms[0, :3] += frames.hips[0] * self._body.scale
        if self._poser and self._poser.eyes:
            turned = np.tile(self._poser.eye_rotations(frames)[0], (len(self._eye_offsets), 1))
            return np.vstack([transforms, np.hstack([self._eye_offsets, turned])])
        return transforms


def _element(address: str, *arguments: str | float) -> bytes:
    builder = OscMessageBuilder(f"/VMC/Ext/{address}")
    for argument in arguments:
        builder.add_arg(argument)
    message = builder.build().dgram
    return struct.pack(">i", len(message)) + message


def _opening(address: str, floats: int, *arguments: str | float) -> bytes:
    """Returns a bundle's element that still lacks the values of its last `floats` arguments."""
    return _element(address, *arguments, *[0.0] * floats)[: -4 * floats]


def _completed(openings: list[bytes], values: Array) -> list[bytes]:
    encoded = values.astype(">f4").tobytes()
    size = len(encoded) // len(openings)
    return [opening + encoded[i * size : (i + 1) * size] for i, opening in enumerate(openings)]
