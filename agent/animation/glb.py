"""The animator's frames as one more animation in an avatar's own file."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import msgspec
import numpy as np

from agent.animation import blendshapes
from agent.animation.animator import Frames
from agent.animation.nodes import NodePoser
from agent.animation.poses import FPS
from agent.arrays import Array
from agent.body import gltf
from agent.body.avatar import Avatar

ANIMATION_NAME = "gesture-agent"
STILL = 1e-6  # the most that a channel may change and be stored as constant, as a share of its size

_FLOAT = 5126  # glTF's code for 32-bit floats
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "weights": "SCALAR"}

Json = dict[str, Any]


def to_glb(blocks: Iterable[Frames], avatar: Avatar) -> bytes:
    """Returns the avatar's file with one more animation. All that it held keeps its bytes and its index."""
    poser = NodePoser(avatar)
    parts = []
    for frames in blocks:
        block = *poser.transforms(frames), blendshapes.channel_weights(frames.face)
        parts.append([values.astype(np.float32) for values in block])
    translations, rotations, face = (np.concatenate(part) for part in zip(*parts, strict=True))
    document = msgspec.json.decode(avatar.model.text)
    animation = _Animation(document, bytes(avatar.model.binary), len(face))
    for i, node in enumerate(poser.nodes):
        animation.add(node, "rotation", _without_flips(rotations[:, i]))
        at_rest = gltf.local_matrix(avatar.model.document.nodes[node])[:3, 3]
        if not _is_still(np.vstack([at_rest, translations[:, i]])):
            animation.add(node, "translation", translations[:, i])
    for node in sorted({node for node, _ in poser.morphs}):
        resting = _resting_weights(avatar.model.document, node)
        gains = blendshapes.as_matrix([poser.morphs.get((node, target), {}) for target in range(len(resting))])
        animation.add(node, "weights", resting + (face @ gains).clip(max=np.maximum(1 - resting, 0)))
    for node in {channel["target"]["node"] for channel in animation.channels}:
        if document["nodes"][node].pop("matrix", None):  # glTF animates no node that has one
            place, rotation, scale = gltf.decomposed(gltf.local_matrix(avatar.model.document.nodes[node]))
            document["nodes"][node].update(translation=place.tolist(), rotation=rotation.tolist(), scale=scale.tolist())
    return animation.finished()


class _Animation:
    """Appends its keys to a file's buffer, and describes them in the file's document."""

    def __init__(self, document: Json, binary: bytes, frames: int) -> None:
        self.channels: list[Json] = []
        self._samplers: list[Json] = []
        self._document = document
        self._binary = bytearray(binary + bytes(-len(binary) % 4))
        times = np.arange(frames) / FPS
        self._every_frame = self._store_times(times)
        self._ends = self._store_times(times[[0, -1]])

    def add(self, node: int, path: str, values: Array) -> None:
        times, keys = (self._ends, values[[0, 0]]) if _is_still(values) else (self._every_frame, values)
        self.channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        output = self._store(keys.ravel() if path == "weights" else keys, _TYPES[path])
        self._samplers.append({"input": times, "output": output})

    def finished(self) -> bytes:
        taken = {animation.get("name") for animation in self._document.get("animations", ())}
        names = (ANIMATION_NAME if number == 1 else f"{ANIMATION_NAME}-{number}" for number in count(1))
        name = next(name for name in names if name not in taken)
        self._append("animations", {"name": name, "channels": self.channels, "samplers": self._samplers})
        self._document.setdefault("buffers", [{}])[0]["byteLength"] = len(self._binary)
        return gltf.pack(msgspec.json.encode(self._document), bytes(self._binary))

    def _store_times(self, times: Array) -> int:
        return self._store(times, "SCALAR", min=[0.0], max=[float(np.float32(times[-1]))])

    def _store(self, values: Array, type: str, **bounds: list[float]) -> int:
        data = values.astype("<f4").tobytes()
        view = self._append("bufferViews", {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)})
        self._binary += data
        accessor = {"bufferView": view, "componentType": _FLOAT, "count": len(values), "type": type}
        return self._append("accessors", accessor | bounds)

    def _append(self, key: str, entry: Json) -> int:
        entries = self._document.setdefault(key, [])
        entries.append(entry)
        return len(entries) - 1


def _is_still(values: Array) -> bool:
    return bool(np.ptp(values, axis=0).max() <= STILL * np.abs(values).max())


def _without_flips(rotations: Array) -> Array:
    """Gives each quaternion the sign of the one before it, since Blender blends the keys' numbers as they stand."""
    signs = np.cumprod(np.where(np.vecdot(rotations[1:], rotations[:-1]) < 0, -1, 1))
    return np.vstack([rotations[0], rotations[1:] * signs[:, None]])


def _resting_weights(document: gltf.Document, node: int) -> Array:
    """Returns a mesh's morph weights at rest. A character's build is often a target that is left switched on."""
    mesh = document.meshes[document.nodes[node].mesh]
    return np.resize(document.nodes[node].weights or mesh.weights or 0.0, len(mesh.primitives[0].targets))
