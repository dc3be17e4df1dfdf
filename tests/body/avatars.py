"""Small VRM files of any proportions, whose measurements the tests know."""

import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation

OLD_THUMB = {"ThumbMetacarpal": "ThumbProximal", "ThumbProximal": "ThumbIntermediate"}
BUILDS = {
    "broad": {"shoulder": 0.25, "upper": 0.31, "fore": 0.3, "hand": 1.25, "chest": 0.16},
    "slight": {"shoulder": 0.085, "upper": 0.21, "fore": 0.2, "hand": 0.68, "chest": 0.09, "version": 0},
    "big-handed": {"shoulder": 0.16, "upper": 0.24, "fore": 0.28, "hand": 1.4, "droop": 35},
    "child": {"shoulder": 0.12, "upper": 0.17, "fore": 0.13, "hand": 0.55, "chest": 0.08, "version": 0},
}


def skeleton(shoulder=0.17, upper=0.28, fore=0.25, hand=1.0, droop=4):
    """Each node's parent and place. The arms hang `droop` degrees below level, and the fingers are splayed."""
    spine = {"hips": 0.9, "spine": 1.0, "chest": 1.15, "upperChest": 1.27, "neck": 1.44, "head": 1.52}
    parents = [None, *spine]
    nodes = {name: (parent, np.array([0, y, 0])) for parent, (name, y) in zip(parents, spine.items(), strict=False)}
    drooped = Rotation.from_euler("z", -droop, degrees=True).apply
    fingers = {"Index": (0.03, 0.1), "Middle": (0.01, 0), "Ring": (-0.01, -0.1), "Little": (-0.03, -0.2)}
    for side, mirror in (("left", (1, 1, 1)), ("right", (-1, 1, 1))):
        links = [("Shoulder", "upperChest", (0.02, 0.12, 0.02)), ("UpperArm", "Shoulder", (shoulder - 0.02, 0, -0.02))]
        links += [("LowerArm", "UpperArm", drooped((upper, 0, 0))), ("Hand", "LowerArm", drooped((fore, 0, 0)))]
        links += [("UpperLeg", "hips", (0.08, -0.05, 0)), ("LowerLeg", "UpperLeg", (0, -0.4, 0))]
        links += [("Foot", "LowerLeg", (0, -0.38, 0))]
        chains = {
            name: [(0.09, 0, z), *np.outer((0.04, 0.025, 0.02), (1, -0.1, splay))]
            for name, (z, splay) in fingers.items()
        }
        chains["Thumb"] = [(0.02, -0.01, 0.02), *np.outer((0.04, 0.03, 0.025), (0.75, -0.3, 0.6))]
        for finger, offsets in chains.items():
            parts = ("Metacarpal", "Proximal") if finger == "Thumb" else ("Proximal", "Intermediate")
            names = ["Hand", *(finger + part for part in (*parts, "Distal", "End"))]
            links += [(names[i + 1], names[i], hand * drooped(offset)) for i, offset in enumerate(offsets)]
        for name, parent, offset in links:
            parent = parent if parent in spine else side + parent
            nodes[side + name] = parent, nodes[parent][1] + np.multiply(offset, mirror)
    return nodes


def vrm(version=1, without=(), chest=0.11, edit=None, **proportions):
    """The file's bytes. Its trunk is a column `chest` deep on each side. `edit` may change the JSON."""
    nodes = skeleton(**proportions)
    for name in [name for name in nodes if any(part in name for part in without)]:
        above, _ = nodes.pop(name)
        nodes = {key: (above if parent == name else parent, place) for key, (parent, place) in nodes.items()}
    names, facing = list(nodes), np.array((1, 1, 1) if version else (-1, 1, -1))
    angles, heights = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 6.28, 25), np.linspace(0.8, 1.42, 32)))
    half_width = proportions.get("shoulder", 0.17) - 0.035
    points = np.column_stack([half_width * np.sin(angles), heights, chest * np.cos(angles)])
    unbind = np.eye(4)
    unbind[3, :3] = -nodes["spine"][1]
    arrays = [
        ((points * facing).astype("<f4"), 5126, "VEC3"),
        (np.zeros((len(points), 4), "u1"), 5121, "VEC4"),
        (np.tile((1, 0, 0, 0), (len(points), 1)).astype("<f4"), 5126, "VEC4"),
        (np.arange(798, dtype="<u2"), 5123, "SCALAR"),
        (unbind.reshape(1, 16).astype("<f4"), 5126, "MAT4"),
    ]
    starts = np.cumsum([0, *(array.nbytes for array, *_ in arrays)]).tolist()
    bones = {name: {"node": i} for i, name in enumerate(names) if not name.endswith("End")}
    if version:
        meta = {"name": "test", "authors": ["test"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}
        extensions = {"VRMC_vrm": {"specVersion": "1.0", "meta": meta, "humanoid": {"humanBones": bones}}}
        extensions["VRMC_vrm"]["expressions"] = {"preset": {"aa": {}, "blink": {}}}
    else:
        old = {side + new: side + old for side in ("left", "right") for new, old in OLD_THUMB.items()}
        listed = [bone | {"bone": old.get(name, name)} for name, bone in bones.items()]
        extensions = {"VRM": {"meta": {"title": "test"}, "humanoid": {"humanBones": listed}}}
        groups = [{"name": name, "presetName": name} for name in ("a", "blink")]
        extensions["VRM"]["blendShapeMaster"] = {"blendShapeGroups": groups}
    primitive = {"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "indices": 3}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(names)]}],
        "nodes": [
            {
                "name": name,
                "translation": ((place - nodes[parent][1] if parent else place) * facing).tolist(),
                "children": [i for i, (above, _) in enumerate(nodes.values()) if above == name],
            }
            for name, (parent, place) in nodes.items()
        ]
        + [{"mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "skins": [{"joints": [names.index("spine")], "inverseBindMatrices": 4}],
        "accessors": [
            {"bufferView": i, "componentType": component, "count": len(array), "type": kind}
            for i, (array, component, kind) in enumerate(arrays)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
            for start, (array, *_) in zip(starts, arrays, strict=False)
        ],
        "buffers": [{"byteLength": starts[-1]}],
        "extensions": extensions,
        "extensionsUsed": list(extensions),
    }
    if edit:
        edit(document)
    return glb(document, b"".join(array.tobytes() for array, *_ in arrays))


def glb(document, binary):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
