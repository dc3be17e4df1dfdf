"""A take as each tracker would send it. Each encoder gives one list of datagrams per frame.

Takes have the MPI corpus's joint names, in metres, Y up.
"""

import json
import struct

import cramjam
import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder
from scipy.spatial.transform import Rotation

from tests.motion.takes import SIDES, Z_UP

SPINE = ["Hips", "Chest", "Chest2", "Chest3", "Chest4", "Neck", "Head"]
LEFT_ARM, RIGHT_ARM = ([side + part for part in ("Collar", "Shoulder", "Elbow", "Wrist")] for side in SIDES)
LEFT_LEG, RIGHT_LEG = ([side + part for part in ("Hip", "Knee", "Ankle", "Toe")] for side in SIDES)


def tree(take, spine, chest, *limbs):
    """A spine, with arms on its joint number `chest`, and legs on its first."""
    names, parents = list(spine), list(range(-1, len(spine) - 1))
    for limb in limbs:
        parents += [chest if limb in (LEFT_ARM, RIGHT_ARM) else 0, *range(len(names), len(names) + len(limb) - 1)]
        names += limb
    return take.pick(names, parents)


def sided(*parts):
    return [side + part for side in SIDES for part in parts]


def osc(address, *arguments):
    message = OscMessageBuilder(f"/VMC/Ext/{address}")
    for argument in arguments:
        message.add_arg(argument)
    return message.build()


def bundle(*elements):
    builder = OscBundleBuilder(IMMEDIATELY)
    for element in elements:
        builder.add_content(element)
    return builder.build()


def vmc(take, style="slimevr", start=0.0):
    """`style` is "reference" (VirtualMotionCapture), "slimevr" or "script"."""
    body = tree(take.mirrored(), ["Hips", "Chest", "Chest3", "Chest4", "Neck", "Head"], 3, LEFT_ARM, RIGHT_ARM)
    names = ["Hips", "Spine", "Chest", "UpperChest", "Neck", "Head", *sided("Shoulder", "UpperArm", "LowerArm", "Hand")]
    others = sided("UpperLeg", "LowerLeg", "Foot", "Toes", "Eye")
    others += sided(*(f + p for f in ("Thumb", "Index", "Middle", "Ring", "Little") for p in ("Proximal", "Distal")))
    others = [osc("Bone/Pos", name, 0.0, 0.1, 0.0, 0.0, 0.0, 0.0, 1.0) for name in others]
    root, face = osc("Root/Pos", "root", *[0.0] * 6, 1.0), bundle(osc("Blend/Val", "Joy", 0.5), osc("Blend/Apply"))
    offsets, turns = body.relative()
    frames = []
    for i, poses in enumerate(np.dstack([offsets * (style != "script"), turns]).tolist()):
        bones = [osc("Bone/Pos", name, *pose) for name, pose in zip(names, poses, strict=True)]
        time = osc("T", start + i / take.fps)
        if style == "reference":
            every = bones + others
            packets = [bundle(*every[at : at + 13]) for at in (0, 13, 26)]
            packets += [face, bundle(root, bundle(*every[39:]), osc("OK", 1, 3, 0, 1), time)]
        else:
            packets = bones if style == "script" else [bundle(time, osc("OK", 1), root, *bones, *others)]
        frames.append([packet.dgram for packet in packets])
    return frames


def xsens(take, kind="02", character=0, parts=1, z_up=True):
    if kind == "05":
        spine = tree(take.mirrored(), SPINE, 4, RIGHT_LEG, LEFT_LEG, LEFT_ARM, RIGHT_ARM)
        order = [0, *range(7, 15), 1, 2, 3, 4, *range(15, 23), 5, 6]
        places, turns = (part[:, order] for part in spine.relative())
    else:
        if kind == "02" and z_up:
            take = take.rotated(Rotation.from_matrix([[0, 0, 1], [1, 0, 0], [0, 1, 0]]))  # facing +X
        places, turns = tree(take, SPINE, 4, RIGHT_ARM, LEFT_ARM, RIGHT_LEG, LEFT_LEG).world()
    values = np.dstack([100 * places, 0 * places] if kind == "01" else [places, np.roll(turns, 1, axis=2)])
    frames = []
    for i, segments in enumerate(values):
        items = [struct.pack(">i", n) + segment.astype(">f4").tobytes() for n, segment in enumerate(segments, 1)]
        size, milliseconds = -(-len(items) // parts), round(1000 * i / take.fps)
        frames.append([])
        for part in range(parts):
            own, counter = items[part * size :][:size], part | 0x80 * (part == parts - 1)
            frames[-1].append(xsens_packet(kind, b"".join(own), len(own), character, i, milliseconds, counter))
    return frames


def xsens_packet(kind, body, items=1, character=0, sample=0, milliseconds=0, counter=0x80):
    header = struct.pack(">IBBIBBBB2xH", sample, counter, items, milliseconds, character, 23, 0, 0, len(body))
    return b"MXTP" + kind.encode() + header + body


def rokoko(*takes, names=("Ada", "Bo"), compressed=False, version=3):
    own = [
        "hip",
        "chest",
        "neck",
        "head",
        *(s[0].lower() + s[1:] for s in sided("Shoulder", "UpperArm", "LowerArm", "Hand")),
    ]
    rest = [Rotation.identity()] + [Rotation.from_quat((0, 0, -1, 0))] * 11
    worlds = [tree(take.mirrored(), ["Hips", "Chest3", "Neck", "Head"], 1, LEFT_ARM, RIGHT_ARM) for take in takes]
    worlds = [np.dstack(world.with_axes(rest).world()).tolist() for world in worlds]
    frames = []
    for i in range(len(takes[0])):
        actors = []
        for name, world in zip(names, worlds, strict=False):
            body = {
                joint: {
                    "position": dict(zip("xyz", pose, strict=False)),
                    "rotation": dict(zip("xyzw", pose[3:], strict=True)),
                }
                for joint, pose in zip(own, world[i], strict=True)
            }
            body |= {f"finger{n}": body["leftHand"] for n in range(63 - len(body))}
            actors.append({"name": name, "meta": {"hasBody": True}} | ({"body": body} if version == 3 else body))
        scene = {"timestamp": i / takes[0].fps, "actors": actors}
        text = json.dumps({"version": "3,0", "fps": takes[0].fps} | ({"scene": scene} if version == 3 else scene))
        frames.append([bytes(cramjam.lz4.compress(text.encode())) if compressed else text.encode()])
    return frames


def box(tag, *contents):
    return struct.pack("<I", sum(map(len, contents))) + tag + b"".join(contents)


def mocopi(take):
    spine = ["Hips", "Chest", "Chest", "Chest2", "Chest2", "Chest3", "Chest3", "Chest4", "Neck", "Neck", "Head"]
    offsets, turns = tree(take, spine, 7, LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG).relative()
    head = box(b"head", box(b"ftyp", b"sony motion format"), box(b"vrsn", b"\1")) + box(b"sndf", box(b"rcvp", b"?0"))
    frames = []
    for i, poses in enumerate(np.dstack([turns, offsets]).astype("<f4")):
        bones = [
            box(b"btdt", box(b"bnid", struct.pack("<H", n)), box(b"tran", p.tobytes())) for n, p in enumerate(poses)
        ]
        stamps = box(b"fnum", struct.pack("<I", i)), box(b"time", struct.pack("<f", i / take.fps))
        frames.append([head + box(b"fram", *stamps, box(b"tmcd", bytes(6)), box(b"btrs", *bones))])
    return frames


def axis(take, form="new", displacements=True, reference=False, order="YXZ", studio=False, avatar=0, name="Char00"):
    """`form` is the header, "new" or "old", or "text"."""
    spine = ["Hips", "Chest", "Chest2", "Chest4", "Neck", "Neck", "Head"] if studio else SPINE
    offsets, turns = tree(take.scaled(100), spine, 3 if studio else 4, RIGHT_ARM, LEFT_ARM).relative()
    angles = Rotation.from_quat(turns.reshape(-1, 4)).as_euler(order, degrees=True).reshape(offsets.shape)
    channels = np.zeros((len(take), 59, 6))
    channels[:, [0, *range(7, 17), *range(36, 40)]] = np.dstack([offsets, angles])
    frames = []
    for i, bones in enumerate(channels):
        values = bones.ravel() if displacements else np.append(bones[0, :3], bones[:, 3:])
        values = np.append(np.zeros(6 * reference), values)
        flags = len(values), displacements, reference, avatar, name.encode()
        if form == "text":
            frames.append([f"{avatar} {name} {' '.join(f'{value:.4f}' for value in values)} ||\r\n".encode()])
            continue
        new = struct.pack("<4BHBBI32sI12x", 0, 0, 1, 1, *flags, i + 1)
        header = new if form == "new" else struct.pack("<4B4I32s8x", 0, 0, 0, 1, *flags)
        frames.append([b"\xff\xdd" + header + b"\xff\xee" + values.astype("<f4").tobytes()])
    return frames


NATNET_NAMES = {
    "motive": ["Hip", "Ab", "Chest", "Neck", "Head"]
    + [
        side + part
        for limb in (("Shoulder", "UArm", "FArm", "Hand"), ("Thigh", "Shin", "Foot", "Toe"))
        for side in "LR"
        for part in limb
    ],
    "fbx": [
        "Hips",
        "Spine",
        "Spine1",
        "Neck",
        "Head",
        *sided("Shoulder", "Arm", "ForeArm", "Hand"),
        *sided("UpLeg", "Leg", "Foot", "ToeBase"),
    ],
    "bvh": ["Hips", "Chest", "Chest2", "Neck", "Head", *LEFT_ARM, *RIGHT_ARM, *LEFT_LEG, *RIGHT_LEG],
}


def classic(take):
    """The 21 bones that Motive and QTM have in common."""
    return tree(take, ["Hips", "Chest", "Chest4", "Neck", "Head"], 2, LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG)


def natnet_packet(message, payload):
    return struct.pack("<HH", message, len(payload)) + payload


def natnet_server(version, group=None):
    """`group` is the multicast address's four numbers and the port."""
    address, port = group or ((0, 0, 0, 0), 1511)
    return natnet_packet(
        1, struct.pack("<256s8BQH?4B", b"Motive", 3, 1, 0, 0, *version, 0, 0, 10**7, port, bool(group), *address)
    )


def natnet(people, version=(4, 1), naming="motive", local=False, z_up=False, untracked=()):
    """The descriptions and the frames of {name: take}, among markers, rigid bodies and other assets."""

    def text(words):
        return words.encode() + b"\0"

    def sized(first, body):
        return struct.pack("<i", first) + (struct.pack("<i", len(body)) if version >= (4, 1) else b"") + body

    def described(name, own, parent, offset):
        rotation = struct.pack("<4f", 0, 0, 0, 1) * (version >= (4, 2))
        markers = struct.pack("<i3fi", 1, 0, 0, 0, 0) + text("M1") * (version >= (4, 0))
        return text(name) + struct.pack("<ii3f", own, parent, *offset) + rotation + markers

    def pose(own, values, tracked=True):
        return struct.pack("<i8fH", own, *values, 0, tracked)

    entries = [sized(0, text("all") + struct.pack("<i", 1) + text("M1")), sized(5, text("Prime") + bytes(28))]
    entries += [sized(1, described("wand", 9, -1, (0, 0, 0))), sized(4, bytes(4) + b"emg\0sn\0" + bytes(12))]
    streams = []
    for key, (name, take) in enumerate(people.items(), 1):
        body = classic(take.rotated(Z_UP) if z_up else take)
        offsets = body.relative()[0].mean(axis=0)
        bones = [
            described(f"{name}_{bone}", j + 1, body.parents[j] + 1, offsets[j])
            for j, bone in enumerate(NATNET_NAMES[naming])
        ]
        entries.append(sized(2, text(name) + struct.pack("<ii", key, len(bones)) + b"".join(bones[::-1])))
        streams.append(np.dstack(body.relative() if local else body.world()))
    frames = []
    for i in range(len(take)):
        skeletons = [
            struct.pack("<ii", key, 21)
            + b"".join(pose(key << 16 | j + 1, stream[i, j], j not in untracked) for j in range(21))
            for key, stream in enumerate(streams, 1)
        ]
        sections = [sized(1, text("all") + struct.pack("<i", 2) + bytes(24)), sized(3, bytes(36))]
        sections += [sized(1, pose(9, (0, 0, 0, 0, 0, 0, 1))), sized(len(skeletons), b"".join(skeletons))]
        sections += [sized(0, b"")] * (version >= (4, 1)) + [sized(1, bytes(26)), sized(0, b""), sized(0, b"")]
        sections += [sized(1, bytes(40))] * (version > (4, 2))  # stands for what newer versions add
        trailer = struct.pack("<8xd24x", 100 + i / take.fps) + bytes(8 * (version >= (4, 1)) + 6)
        frames.append([natnet_packet(7, struct.pack("<i", i) + b"".join(sections) + trailer)])
    return natnet_packet(5, struct.pack("<i", len(entries)) + b"".join(entries)), frames


def qtm_packet(kind, body):
    return struct.pack("<II", 8 + len(body), kind) + body


def qualisys(people):
    """The parameters and the frames of {name: take}."""
    bodies = [classic(take.rotated(Z_UP).scaled(1000)) for take in people.values()]

    def segment(j):
        below = "".join(segment(child) for child, parent in enumerate(bodies[0].parents) if parent == j)
        return f'<Segment Name="{NATNET_NAMES["fbx"][j]}" ID="{j + 1}"><Transform/>{below}</Segment>'

    xml = "".join(f'<Skeleton Name="{name}"><Segments>{segment(0)}</Segments></Skeleton>' for name in people)
    xml = f"<QTM_Parameters_Ver_1.25><The_3D><AxisUpwards>+Z</AxisUpwards></The_3D><Skeletons>{xml}</Skeletons>"
    frames = []
    for i, poses in enumerate(zip(*(np.dstack(body.world()) for body in bodies), strict=True)):
        skeletons = [
            b"\x15\0\0\0" + b"".join(struct.pack("<i7f", j, *p) for j, p in enumerate(own, 1)) for own in poses
        ]
        component = qtm_packet(18, struct.pack("<i", len(skeletons)) + b"".join(skeletons))
        frames.append([qtm_packet(3, struct.pack("<qII", round(1e6 * i / bodies[0].fps), i, 1) + component)])
    return qtm_packet(2, f"{xml}</QTM_Parameters_Ver_1.25>\0".encode()), frames


def points(take, layout):
    """`frame` messages with a camera tracker's points."""
    head = take.names.index("Head")
    at = {name: take.places[:, j] for j, name in enumerate(take.names)}
    nose, eyes = (-0.034, 0.006) if layout == "mediapipe" else (-0.02, 0.02)  # its ears are nearly at eye level
    face = [(0, nose, 0.11), (0.03, eyes, 0.08), (-0.03, eyes, 0.08), (0.07, 0, 0), (-0.07, 0, 0)]
    face = [at["Head"] + take.turns[head].apply(offset) for offset in face]
    arms = [at[name] for name in LEFT_ARM[1:] + RIGHT_ARM[1:]]
    hips, middle = [at["LeftHip"], at["RightHip"]], [at["Hips"], at["Neck"], at["Head"]]
    count, slots, known, scales, confidence = {
        "mediapipe": (33, (0, 2, 5, 7, 8, 11, 13, 15, 12, 14, 16, 23, 24), face + arms + hips, (1, -1, -1), 0.9),
        "coco17": (17, (0, 1, 2, 3, 4, 5, 7, 9, 6, 8, 10, 11, 12), face + arms + hips, (1, -1, -1), 0.9),
        "kinect2": (25, (0, 2, 3, 4, 5, 6, 8, 9, 10), middle + arms, (-1, 1, -1), 2),
        "azure-kinect": (
            32,
            (27, 28, 30, 29, 31, 5, 6, 7, 12, 13, 14, 0, 3, 26),
            face + arms + middle,
            (1e3, -1e3, -1e3),
            2,
        ),
    }[layout]
    table = np.zeros((len(take), count, 4))
    table[:, slots, :3], table[:, slots, 3] = np.stack(known, axis=1) * scales, confidence
    return [{"t": i / take.fps, "layout": layout, "points": own} for i, own in enumerate(table.tolist())]
