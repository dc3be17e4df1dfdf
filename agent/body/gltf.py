"""Enough of binary glTF 2.0 to place a model's nodes, read its skin, and tell a damaged file from a whole one.

Damage is raised as `ValueError`, or as the `LookupError` of an index that points nowhere.
"""

import struct
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from agent.arrays import Array
from agent.body.geometry import lengths
from agent.errors import UserError
from agent.motion import kinematics

MAX_JSON_BYTES = 16 << 20
MAX_NODES = 20_000
MAX_PRIMITIVES = 5000
MAX_NUMBERS = 100_000_000  # read from accessors, which may share their bytes

_HEADER = struct.Struct("<4sIII4s")  # magic, version, length; the JSON chunk's length and type
_CHUNK = struct.Struct("<I4s")
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_LAST_INDICES = 30  # of a mesh; a stray empty triangle is harmless, but ten in a row are damage
_SAMPLED_VERTICES = 50_000  # of a mesh, which is plenty to measure it by
_PNG_START, _PNG_END = b"\x89PNG", b"IEND"
_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}

Index = Annotated[int, msgspec.Meta(ge=0, le=1 << 32)]


class _Part(msgspec.Struct, rename="camel"):
    pass


class Node(_Part):
    name: str = ""
    children: list[Index] = []
    translation: tuple[float, float, float] = (0, 0, 0)
    rotation: tuple[float, float, float, float] = (0, 0, 0, 1)
    scale: tuple[float, float, float] = (1, 1, 1)
    matrix: Annotated[list[float], msgspec.Meta(min_length=16, max_length=16)] | None = None
    mesh: int = -1
    skin: int = -1
    weights: list[float] = []


class _View(_Part):
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index = 0


class _Accessor(_Part):
    component_type: int
    count: Index
    type: str
    buffer_view: int = -1
    byte_offset: Index = 0
    normalized: bool = False


class _Primitive(_Part):
    attributes: dict[str, int]
    indices: int = -1
    targets: list[msgspec.Raw] = []
    extras: Any = None


class _Mesh(_Part):
    primitives: Annotated[list[_Primitive], msgspec.Meta(min_length=1)]
    weights: list[float] = []
    extras: Any = None

    def target_names(self) -> list[str]:
        """Returns its morph targets' names. glTF has no field for them, so exporters list them in `extras`."""
        first = self.primitives[0]
        for extras in (self.extras, first.extras):
            if isinstance(extras, dict) and isinstance(names := extras.get("targetNames"), list):
                return [str(name) for name in names[: len(first.targets)]]
        return []


class _Skin(_Part):
    joints: Annotated[list[Index], msgspec.Meta(max_length=MAX_NODES)]
    inverse_bind_matrices: int = -1


class _Buffer(_Part):
    uri: str | None = None


class _Image(_Part):
    buffer_view: int = -1


class Document(_Part):
    nodes: Annotated[list[Node], msgspec.Meta(max_length=MAX_NODES)] = []
    buffers: list[_Buffer] = []
    buffer_views: list[_View] = []
    accessors: list[_Accessor] = []
    meshes: list[_Mesh] = []
    skins: list[_Skin] = []
    images: list[_Image] = []
    extensions: dict[str, msgspec.Raw] = {}
    extensions_required: list[str] = []


class Skin(NamedTuple):
    points: Array  # (N, 3): skinned vertices, in the world
    nodes: NDArray[np.int64]  # (N,): the node that moves it most


class Model:
    def __init__(self, data: bytes) -> None:
        self.text, self.binary = _chunks(memoryview(data))
        self.document = msgspec.json.decode(self.text, type=Document)
        _check_readable(self.document)
        self.parents = {child: i for i, node in enumerate(self.document.nodes) for child in node.children}
        self.order = self._parents_first()
        self.world = self._place_nodes()
        self._numbers_read = 0

    def check_images(self) -> None:
        for i, image in enumerate(self.document.images):
            if image.buffer_view >= 0 and len(data := self._view(image.buffer_view)):
                opening, closing = bytes(data[:4]), bytes(data[-256:])
                if not any(opening) or (opening == _PNG_START and _PNG_END not in closing):
                    raise ValueError(f"its image {i} is blank or cut short")

    def skin(self) -> Skin:
        """Returns the skinned vertices. A mesh without triangles or weights is refused, since the file is damaged."""
        nodes = [node for node in self.document.nodes if node.mesh >= 0]
        if sum(len(self.document.meshes[node.mesh].primitives) for node in nodes) > MAX_PRIMITIVES:
            raise ValueError(f"it has over {MAX_PRIMITIVES} parts")
        parts = {}  # primitives often share their vertices
        for node in nodes:
            for primitive in self.document.meshes[node.mesh].primitives:
                if self._is_stored(primitive.indices) and not self._read(primitive.indices)[-_LAST_INDICES:].any():
                    raise ValueError(f"the triangles of its mesh {node.mesh} are blank")
                used = tuple(primitive.attributes.get(name, -1) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0"))
                if node.skin >= 0 and all(map(self._is_stored, used)) and used not in parts:
                    parts[used] = self._skinned(node, *map(self._read, used))
        empty = Skin(np.zeros((0, 3)), np.zeros(0, np.int64))
        return Skin(*map(np.concatenate, zip(empty, *parts.values(), strict=True)))

    def _skinned(self, node: Node, points: NDArray[Any], joints: NDArray[Any], weights: NDArray[Any]) -> Skin:
        skin = self.document.skins[node.skin]
        placed = self.world[skin.joints]
        if skin.inverse_bind_matrices >= 0:
            unbind = self._read(skin.inverse_bind_matrices).reshape(-1, 4, 4).mT[: len(placed)]
            if not unbind[:, 3, 3].all():
                raise ValueError(f"the matrices of its skin {node.skin} are blank")
            placed = placed @ unbind
        if not (points.any() and weights.any() and np.isfinite(points).all()):
            raise ValueError(f"the vertices of its mesh {node.mesh} are blank")
        step = len(points) // _SAMPLED_VERTICES + 1
        points, joints, weights = points[::step], joints[::step], weights[::step]
        strongest = joints[np.arange(len(joints)), weights.argmax(1)]
        moved = np.matmul(placed[strongest, :3, :3], points[..., None])[..., 0] + placed[strongest, :3, 3]
        return Skin(moved, np.array(skin.joints)[strongest])

    def ancestry(self, node: int) -> list[int]:
        """Returns `node`, its parent, and so on to its root."""
        found = [node]
        while found[-1] in self.parents:
            found.append(self.parents[found[-1]])
        return found

    def with_descendants(self, nodes: Iterable[int]) -> set[int]:
        found = set(nodes)
        for node in self.order:
            if self.parents.get(node) in found:
                found.add(node)
        return found

    def _parents_first(self) -> list[int]:
        nodes = self.document.nodes
        if sum(len(node.children) for node in nodes) != len(self.parents):
            raise ValueError("one of its nodes has two parents")
        order = [i for i in range(len(nodes)) if i not in self.parents]
        for parent in order:
            order += nodes[parent].children
        if len(order) < len(nodes):
            raise ValueError("its nodes form a loop")
        return order

    def _place_nodes(self) -> Array:
        """Returns the (nodes, 4, 4) matrices from each node's space to the world's."""
        world = np.array([local_matrix(node) for node in self.document.nodes]).reshape(-1, 4, 4)
        for node in self.order:
            if node in self.parents:
                world[node] = world[self.parents[node]] @ world[node]
        return world

    def _is_stored(self, index: int) -> bool:
        """Says whether an accessor has data in the buffer. An accessor of zeros or a sparse one may have none."""
        return index >= 0 and (accessor := self.document.accessors[index]).buffer_view >= 0 and accessor.count > 0

    def _view(self, index: int) -> memoryview:
        view = self.document.buffer_views[index]
        if view.byte_offset + view.byte_length > len(self.binary):
            raise ValueError("it points to data past its end")
        return self.binary[view.byte_offset : view.byte_offset + view.byte_length]

    def _read(self, index: int) -> NDArray[Any]:
        accessor = self.document.accessors[index]
        data = self._view(accessor.buffer_view)
        kind = np.dtype(_COMPONENTS[accessor.component_type])
        shape = accessor.count, _WIDTHS[accessor.type]
        stride = self.document.buffer_views[accessor.buffer_view].byte_stride or shape[1] * kind.itemsize
        if not shape[0] or accessor.byte_offset + (shape[0] - 1) * stride + shape[1] * kind.itemsize > len(data):
            raise ValueError(f"its accessor {index} does not fit its data")
        self._numbers_read += shape[0] * shape[1]
        if self._numbers_read > MAX_NUMBERS:
            raise ValueError(f"its meshes hold over {MAX_NUMBERS:,} numbers")
        values = np.ndarray(shape, kind, data, accessor.byte_offset, (stride, kind.itemsize))
        return values / np.iinfo(kind).max if accessor.normalized else values


def _check_readable(document: Document) -> None:
    for extension in document.extensions_required:
        if extension in _COMPRESSIONS:
            raise UserError(
                f"its meshes are compressed with {_COMPRESSIONS[extension]} ({extension}), which cannot be read here: "
                "export it again without compression, or run `npx @gltf-transform/cli copy IN.glb OUT.glb`"
            )
    if any(buffer.uri for buffer in document.buffers):
        raise UserError("it keeps some of its data outside its binary part: export it again as one binary .glb")


def pack(text: bytes, binary: bytes) -> bytes:
    """Returns a GLB of these two chunks. The length of `binary` must be a multiple of four."""
    text += b" " * (-len(text) % 4)
    length = _HEADER.size + len(text) + _CHUNK.size + len(binary)
    header = _HEADER.pack(b"glTF", 2, length, len(text), b"JSON")
    return b"".join([header, text, _CHUNK.pack(len(binary), b"BIN"), binary])


def _chunks(data: memoryview) -> tuple[memoryview, memoryview]:
    """Returns the JSON chunk and the binary chunk."""
    if len(data) < _HEADER.size:
        raise ValueError(f"it is cut short, at {len(data)} bytes")
    _, version, length, json_length, json_type = _HEADER.unpack_from(data)
    if version != 2 or json_type != b"JSON":
        raise ValueError("its header is not that of glTF 2.0")
    if length > len(data):
        raise ValueError(f"it is cut short, at {len(data):,} of {length:,} bytes")
    if json_length > MAX_JSON_BYTES:
        raise ValueError(f"its description is over the limit of {MAX_JSON_BYTES >> 20} MB")
    end = _HEADER.size + json_length
    binary_length = int.from_bytes(data[end : end + 4], "little")
    return data[_HEADER.size : end], data[end + _CHUNK.size :][:binary_length]


def local_matrix(node: Node) -> Array:
    if node.matrix:
        return np.reshape(node.matrix, (4, 4)).T
    rotation = np.array(node.rotation, np.float64)
    matrix = np.eye(4)
    matrix[:3, :3] = kinematics.rotate(rotation / lengths(rotation), np.eye(3)).T * node.scale
    matrix[:3, 3] = node.translation
    return matrix


def decomposed(matrix: Array) -> tuple[Array, Array, Array]:
    """Splits a (4, 4) matrix into a translation, a rotation and a scale, which is all negative if it mirrors."""
    axes = matrix[:3, :3].T
    scale = lengths(axes) * np.sign(np.linalg.det(axes))
    x, y, _ = axes / scale[:, None]
    return matrix[:3, 3], np.array(kinematics.aimed(x, y)), scale
