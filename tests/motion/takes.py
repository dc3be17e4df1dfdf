"""Motion as world poses, with a slow BVH reader and writer of its own that share nothing with the product's."""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from agent.motion.skeleton import ROTATION, positions, to_rows

SIDES = {"Left": 1, "Right": -1}
NINE = ["Hips", "Neck", "Head", *(side + part for side in SIDES for part in ("Shoulder", "Elbow", "Wrist"))]
Z_UP = Rotation.from_euler("x", 90, degrees=True)


@dataclass
class Take:
    """An end site has an empty name. Parents come first, in the order of a BVH file."""

    names: list[str]
    parents: list[int]
    places: np.ndarray  # (T, J, 3)
    turns: list[Rotation]  # J of T each
    fps: float = 60

    def __len__(self):
        return len(self.places)

    def rows(self):
        """What the product should make of it."""
        nine = [self.names.index(name) for name in NINE]
        return to_rows(np.arange(len(self)) / self.fps, self.places[:, nine], self.turns[nine[2]].as_quat())

    def frames(self, index):
        return replace(self, places=self.places[index], turns=[turn[index] for turn in self.turns])

    def scaled(self, factor):
        return replace(self, places=self.places * factor)

    def rotated(self, world):
        """In a turned world, with each joint's own axes turned too, so that rest rotations stay the identity."""
        places = world.apply(self.places.reshape(-1, 3)).reshape(self.places.shape)
        return replace(self, places=places, turns=[world * turn * world.inv() for turn in self.turns])

    def mirrored(self):
        turns = [Rotation.from_quat(turn.as_quat() * (1, -1, -1, 1)) for turn in self.turns]
        return replace(self, places=self.places * (-1, 1, 1), turns=turns)

    def with_axes(self, axes):
        """The same motion with another rest pose: `axes` turns each joint's own axes."""
        return replace(self, turns=[turn * own for turn, own in zip(self.turns, axes, strict=True)])

    def along_bones(self):
        """With every bone along its joint's +X, so that the zero pose is no body."""
        offsets = self.relative()[0][0]
        first = [next((c for c, p in enumerate(self.parents) if p == j), j) for j in range(len(self.names))]
        return self.with_axes([Rotation.align_vectors(offsets[child], [1, 0, 0])[0] for child in first])

    def renamed(self, rename):
        return replace(self, names=[name and rename(j, name) for j, name in enumerate(self.names)])

    def pick(self, names, parents):
        """Some of the joints, on another tree."""
        index = [self.names.index(name) for name in names]
        return Take(list(names), list(parents), self.places[:, index], [self.turns[j] for j in index], self.fps)

    def world(self):
        """Positions (T, J, 3) and quaternions (T, J, 4)."""
        return self.places, np.stack([turn.as_quat() for turn in self.turns], axis=1)

    def relative(self):
        """The same, relative to the parents."""
        offsets, turns = self.places.copy(), list(self.turns)
        for j, p in enumerate(self.parents):
            if p >= 0:
                offsets[:, j] = self.turns[p].inv().apply(self.places[:, j] - self.places[:, p])
                turns[j] = self.turns[p].inv() * self.turns[j]
        return offsets, np.stack([turn.as_quat() for turn in turns], axis=1)

    def bvh(self, orders=("ZXY",), positions_too=False):
        """Joints take the rotation `orders` in turn."""
        offsets, turns = self.relative()
        lines, columns = ["HIERARCHY"], []

        def write(j):
            root, order = self.parents[j] < 0, orders[j % len(orders)]
            lines.append(f"{'ROOT' if root else 'JOINT'} {self.names[j]}" if self.names[j] else "End Site")
            lines.extend(["{", "OFFSET {:.7f} {:.7f} {:.7f}".format(*offsets[0, j] * (not root))])
            if self.names[j]:
                channels = [f"{axis}position" for axis in "XYZ" if root or positions_too]
                lines.append(" ".join([f"CHANNELS {len(channels) + 3}", *channels, *(f"{a}rotation" for a in order)]))
                angles = Rotation.from_quat(turns[:, j]).as_euler(order, degrees=True)
                columns.extend([offsets[:, j], angles] if channels else [angles])
            for child in np.flatnonzero(np.array(self.parents) == j):
                write(child)
            lines.append("}")

        write(0)
        lines += ["MOTION", f"Frames: {len(self)}", f"Frame Time: {1 / self.fps:.9f}"]
        lines += [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns).tolist()]
        return "\n".join([*lines, ""]).encode()


def from_local(names, parents, offsets, turns, fps):
    places, world = np.zeros((len(turns[0]), len(names), 3)), []
    for j, p in enumerate(parents):
        places[:, j] = offsets[j] if p < 0 else places[:, p] + world[p].apply(offsets[j])
        world.append(turns[j] if p < 0 else world[p] * turns[j])
    return Take(names, parents, places, world, fps)


def load(path):
    """A well-formed file whose position channels, if it has any beyond the root's, replace OFFSET."""
    header, frame_s, motion = re.split(r"Frame Time:\s*(\S+)", path.read_text())
    columns = iter(np.array([line.split() for line in motion.splitlines() if line.strip()], float).T)
    names, parents, offsets, turns, inside = [], [], [], [], [-1]
    count = len(motion.strip().splitlines())
    for word, *rest in filter(None, map(str.split, header.splitlines())):
        if word in ("ROOT", "JOINT", "End"):
            names.append("" if word == "End" else " ".join(rest))
            parents.append(inside[-1])
            turns.append(Rotation.identity(count))
        elif word in "{}":
            inside = [*inside, len(names) - 1] if word == "{" else inside[:-1]
        elif word == "OFFSET":
            offsets.append(np.tile(np.array(rest, float), (count, 1)))
        elif word == "CHANNELS":
            for channel in rest[1:]:
                if "position" in channel:
                    offsets[-1][:, "XYZ".index(channel[0])] = next(columns)
                else:
                    turns[-1] = turns[-1] * Rotation.from_euler(channel[0], next(columns)[:, None], degrees=True)
    return from_local(names, parents, offsets, turns, 1 / float(frame_s))


def performer(count=60, seed=0):
    """A synthetic person on the MPI corpus's rig, in metres, who sways and gestures. Its rest is a T-pose."""
    joints = [("Hips", None, (0, 0.95, 0), 0), ("Chest", "Hips", (0, 0.1, 0), 0), ("Chest2", "Chest", (0, 0.1, 0), 0)]
    joints += [("Chest3", "Chest2", (0, 0.1, 0), 0), ("Chest4", "Chest3", (0, 0.06, 0), 0)]
    joints += [("Neck", "Chest4", (0, 0.17, 0), 0), ("Head", "Neck", (0, 0.1, 0), 0), ("", "Head", (0, 0.17, 0), 0)]
    for side, x in SIDES.items():
        joints += [
            (f"{side}Collar", "Chest4", (0.04 * x, 0.12, 0), 0),
            (f"{side}Shoulder", f"{side}Collar", (0.14 * x, 0, 0), (0, 0, -65 * x)),
            (f"{side}Elbow", f"{side}Shoulder", (0.3 * x, 0, 0), (0, -60 * x, 0)),
            (f"{side}Wrist", f"{side}Elbow", (0.25 * x, 0, 0), 0),
            ("", f"{side}Wrist", (0.17 * x, 0, 0), 0),
        ]
    for side, x in SIDES.items():
        joints += [
            (f"{side}Hip", "Hips", (0.09 * x, 0, 0), (-8, 0, 0)),
            (f"{side}Knee", f"{side}Hip", (0, -0.44, 0), (16, 0, 0)),
            (f"{side}Ankle", f"{side}Knee", (0, -0.42, 0), (-8, 0, 0)),
            (f"{side}Toe", f"{side}Ankle", (0, -0.07, 0.14), 0),
            ("", f"{side}Toe", (0, 0, 0.06), 0),
        ]
    rng, t = np.random.default_rng(seed), np.arange(count)[:, None] / 60
    names, turns = [name for name, *_ in joints], []
    for name, _, _, posture in joints:
        size = 20 if name.endswith(("Shoulder", "Elbow", "Head")) else 3
        sway = size * np.sin(rng.uniform(1, 6, 3) * t + rng.uniform(0, 6, 3))
        turns.append(Rotation.from_euler("xyz", sway + posture + np.array([0, 30 * (name == "Hips"), 0]), degrees=True))
    offsets = [np.array(offset, float) for _, _, offset, _ in joints]
    offsets[0] = offsets[0] + (0.6, 0, 1.5) + 0.02 * np.sin(t * (1, 2, 3))
    return from_local(names, [names.index(parent) if parent else -1 for _, parent, *_ in joints], offsets, turns, 60)


def opened_with_t_pose(take, held, eased, tremor=0.01):
    offsets, turns = take.relative()
    share = np.r_[np.zeros(held), np.arange(1, eased + 1) / (eased + 1)]
    shakes = np.random.default_rng(0).normal(0, tremor, (len(take.names), len(share), 3)) / 3
    local = [Rotation.from_quat(turns[:, j]) for j in range(len(take.names))]
    local = [
        Rotation.concatenate([Rotation.from_rotvec(share[:, None] * own[0].as_rotvec() + shake), own])
        for own, shake in zip(local, shakes, strict=True)
    ]
    offsets = np.concatenate([offsets[[0] * len(share)], offsets]).swapaxes(0, 1)
    return from_local(take.names, take.parents, offsets, local, 60)


def assert_same_motion(rows, expected, *, head=True, joints=slice(None), metres=1e-3):
    """The same but for place, heading and body size."""
    assert len(rows) == len(expected)
    ours, theirs = (positions(each)[:, joints].reshape(-1, 3) for each in (rows, expected))
    ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    ours *= np.linalg.norm(theirs) / np.linalg.norm(ours)
    heading, _ = Rotation.align_vectors([(0, 1, 0), *theirs], [(0, 1, 0), *ours], [np.inf] + [1] * len(ours))
    assert np.abs(heading.apply(ours) - theirs).max() < metres
    if head:
        difference = heading * Rotation.from_quat(rows[:, ROTATION:]) * Rotation.from_quat(expected[:, ROTATION:]).inv()
        assert np.degrees(difference.magnitude().max()) < 1
    elif head is False:
        assert np.isnan(rows[:, ROTATION:]).all()
