"""The animator's frames as the transforms and morph weights of an avatar's own nodes.

Each node moves rigidly with one joint of the rig. That holds whatever the file's axes, rest pose and hierarchy are, so
an arm need not hang from the chest, and a leg may hang from the spine.
"""

from typing import Any

import numpy as np

from agent.animation import blendshapes
from agent.animation.animator import Frames
from agent.animation.face import EYES, FACE
from agent.arrays import Array
from agent.body import gltf, rig
from agent.body.avatar import Avatar
from agent.motion import kinematics
from agent.motion.vectors import on_arrays

VRM_EYE_SHARE = 0.4  # of the line of sight's angle, since a drawn iris slides off its eye past about 10 degrees

_UNMOVED = len(rig.NAMES)  # the joint of a node that nothing moves
_EYE_CHANNELS = [FACE.index(name) for name in EYES]
_EYE_AXES = np.array([(1, 0, 2)])  # a turn to the left, then a nod


class NodePoser:
    """Poses `nodes`, which are the avatar's bones, their followers, and its eyes unless blend shapes move those."""

    def __init__(self, avatar: Avatar) -> None:
        self._body = avatar.body
        model = avatar.model
        self.morphs = blendshapes.morph_gains(avatar.shapes)
        has_looks = any(look in gains for gains in self.morphs.values() for look in blendshapes.LOOKS)
        self.eyes = {} if has_looks else avatar.eyes
        self.eye_share = VRM_EYE_SHARE if avatar.vrm else 1.0
        moving = {node: name for name, node in avatar.bones.items()} | avatar.followers
        self.joints = {node: rig.INDEX[name] for node, name in moving.items()}
        self.joints |= dict.fromkeys(self.eyes.values(), rig.INDEX["head"])
        self.nodes = list(self.joints)
        self._own = list(self.joints.values())
        above = [[self.joints[i] for i in model.ancestry(node)[1:] if i in self.joints] for node in self.nodes]
        self._carriers = [joints[0] if joints else _UNMOVED for joints in above]

        to_gesture_space = np.eye(4)
        to_gesture_space[:3, :3] = kinematics.rotate(avatar.facing, np.eye(3)).T / self._body.scale
        to_gesture_space[:3, 3] = np.divide(self._body.origin, -self._body.scale)
        world = to_gesture_space @ np.concatenate([model.world, np.eye(4)[None]])  # a root's parent, -1, is the file
        self._unstretch = _unstretching(world[model.parents.get(avatar.bones["hips"], -1), :3, :3])
        parents = world[[model.parents.get(node, -1) for node in self.nodes]]
        parents[:, :3] = self._unstretch @ parents[:, :3]
        self._to_parents = np.linalg.inv(parents)[:, :3]
        self._parent_rotations = np.array([gltf.decomposed(parent)[1] for parent in parents])
        self._rest_rotations = np.array([_own_rotation(model.document.nodes[node]) for node in self.nodes])
        self._rest_joints = np.array([*(self._body.joints[name] for name in rig.NAMES), (0, 0, 0)])
        self._from_joints = world[self.nodes, :3, 3] - self._rest_joints[self._own]

    def transforms(self, frames: Frames) -> tuple[Array, Array]:
        """Returns (T, nodes, 3) translations and (T, nodes, 4) rotations, relative to the parents in the file."""
        places, turns = self._world(frames)
        own = turns[:, self._own]
        undo_carriers = _inverse(turns[:, self._carriers])
        moved = places[:, self._own] + kinematics.rotate(own, self._from_joints) - places[:, self._carriers]
        at_rest = kinematics.rotate(undo_carriers, moved @ self._unstretch)
        at_rest += self._rest_joints[self._carriers] @ self._unstretch
        translations = np.einsum("nij,tnj->tni", self._to_parents[..., :3], at_rest) + self._to_parents[..., 3]
        if self.eyes:
            own[:, -len(self.eyes) :] = kinematics.multiply(own[:, -len(self.eyes) :], self.eye_rotations(frames))
        change = kinematics.multiply(kinematics.multiply(undo_carriers, own), self._parent_rotations)
        change = kinematics.multiply(_inverse(self._parent_rotations), change)
        return translations, kinematics.multiply(change, self._rest_rotations)

    def eye_rotations(self, frames: Frames) -> Array:
        """Returns the (T, 1, 4) rotations of the eyes, relative to the head."""
        degrees = np.zeros((len(frames.face), 1, 3))
        degrees[:, 0, :2] = self.eye_share * np.degrees(frames.face[:, _EYE_CHANNELS])
        return kinematics.from_euler(degrees, _EYE_AXES)

    def _world(self, frames: Frames) -> tuple[Array, Array]:
        """Returns each joint's place and rotation in gesture space, with `_UNMOVED` last."""
        offsets = np.tile(np.vstack([self._body.offsets, np.zeros(3)]), (len(frames.hips), 1, 1))
        offsets[:, 0] += frames.hips
        rotations = np.insert(frames.rotations, _UNMOVED, kinematics.IDENTITY, axis=1)
        return kinematics.forward(np.append(rig.PARENTS, -1), offsets, rotations)


def binding(avatar: Avatar) -> dict[str, Any]:
    """Returns what a browser needs to move the same nodes in the same way."""
    poser = NodePoser(avatar)
    eyes = list(poser.eyes.values())
    return {
        "facing": avatar.facing.tolist(),
        "bones": [{"node": node, "joint": joint} for node, joint in poser.joints.items() if node not in eyes],
        "eyes": eyes,
        "eyeShare": poser.eye_share,
        "morphs": [{"node": node, "index": target, "gains": gains} for (node, target), gains in poser.morphs.items()],
    }


def _unstretching(axes: Array) -> Array:
    """Returns the symmetric matrix that evens out an armature's scale. Bones turn rigidly only in that space."""
    directions, scales, _ = np.linalg.svd(axes)
    unstretch: Array = directions * (scales.mean() / scales) @ directions.T
    return unstretch


def _own_rotation(node: gltf.Node) -> Array:
    if node.matrix:
        return gltf.decomposed(gltf.local_matrix(node))[1]
    return np.divide(node.rotation, np.linalg.norm(node.rotation))


def _inverse(rotations: Array) -> Array:
    return on_arrays(kinematics.conjugate, rotations)
