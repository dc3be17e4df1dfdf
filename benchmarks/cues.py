"""Measures how often cues are noticed, how often they are false, and how late they come: `python -m benchmarks.cues`.

It needs the reference data, in `../shared` or the folder that GESTURE_AGENT_SHARED names. The rules were written on
the training corpora, and then widened on the "seen" half of each test corpus of waves and raised hands.
To measure smiles too, name the folder of frames that `python -m benchmarks.faces` wrote.
"""

import csv
import json
import lzma
import os
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent import Sensor, decode_frame
from agent.messages.sensing import Cue
from agent.motion.face import SMILE
from agent.motion.kinematics import rotate
from agent.motion.skeleton import LEFT_SHOULDER, RIGHT_SHOULDER, ROTATION, TIME, Motion, joined, positions
from agent.sensing.model import EmotionModel
from agent.streams.files import read_motion

SHARED = Path(os.environ.get("GESTURE_AGENT_SHARED", Path(__file__).parents[2] / "shared"))
ARCHIVES = {  # and the column that says what a take holds
    "data/alive.tar.xz": "doing",
    "data/everyday.tar.xz": "activity",
    "data/mpi-emotions.tar.xz": "emotion",
    "data/mpi-emotions-2.tar.xz": "emotion",
    "data/signals.tar.xz": "signal",
    "data/other-labs.tar.xz": "activity",
}
EXPECTED = {
    "wave": "wave",
    "wave-both-hands": "wave",
    "raised_hand": "hand_raised",
    "nod": "nod",
    "shake": "shake",
    "acts happy": "smile",
}
# These takes signal with the hands now and then, so that a cue in them is neither expected nor false.
SIGNALLING = ("direct-wave-point", "hand-signals", "cheer", "call", "respond")
NAMES = ("wave", "hand_raised", "nod", "shake", "smile")


class Take(NamedTuple):
    corpus: str
    doing: str
    motion: Motion


def takes(folder: Path) -> Iterator[Take]:
    for archive, column in ARCHIVES.items():
        name = Path(archive).name.removesuffix(".tar.xz")
        with tarfile.open(SHARED / archive) as opened:
            opened.extractall(folder / name, filter="data")
        for labels in sorted((folder / name).rglob("labels.csv")):
            for row in csv.DictReader(labels.read_text(encoding="utf-8").splitlines()):
                doing = row[column].rpartition(":")[2]
                is_copy = (name, doing) == ("everyday", "wave") or doing in ("bye", "byebye")  # of another archive's
                corpus = "mpi" if name.startswith("mpi") else f"{name}: {row.get('corpus') or labels.parent.name}"
                if not is_copy:
                    yield Take(corpus, doing, read_motion(labels.parent / row["file"])[0])
    with tarfile.open(SHARED / "captures/webcam/talks.tar.xz") as opened:
        talks = [file.read() for each in opened if each.name.endswith(".jsonl") and (file := opened.extractfile(each))]
    for lines in [*talks, *(lzma.decompress(path.read_bytes()) for path in SHARED.glob("captures/webcam/*.jsonl.xz"))]:
        yield Take("webcam", "talk", joined([decode_frame(line) for line in lines.splitlines()]))
    for path in sorted(SHARED.glob("captures/kinect-v2/Ges*.csv")):
        yield Take("kinect-v2", "wave" if "wave" in path.name else "call", _kinect(path))
    for faces in map(Path, sys.argv[1:]):
        for row in csv.DictReader((faces / "labels.csv").read_text(encoding="utf-8").splitlines()):
            yield Take("faces", f"acts {row['emotion']}", read_motion(faces / row["file"])[0])


def _kinect(path: Path) -> Motion:
    table = np.loadtxt(path, delimiter=",", usecols=range(101))
    frames = (
        {"t": (row[0] - table[0, 0]) / 1e7, "layout": "kinect2", "points": row[1:].reshape(25, 4).tolist()}
        for row in table
    )
    return joined([decode_frame(json.dumps(frame).encode()) for frame in frames])


def plain_at(cue: Cue, motion: Motion) -> float:
    """When anyone could see the cue, found with hindsight and without the detector's rules.

    That is when a raised wrist first comes within 5 cm of its greatest height, or a frame first shows a smile.
    For the others it is the third turning point from the cue's start, which ends one whole movement to and fro, and
    may be later than the cue.
    """
    rows = motion.rows
    if cue.name == "smile":
        return float(rows[np.argmax(motion.face[:, SMILE] > 0.5), TIME])
    rows = rows[(rows[:, TIME] > cue.start - 0.5) & (rows[:, TIME] < cue.t + 1.5)]
    joints, t = positions(rows), rows[:, TIME]
    wrists = joints[:, [LEFT_SHOULDER + 2, RIGHT_SHOULDER + 2]] - joints[:, [LEFT_SHOULDER, RIGHT_SHOULDER]]
    wrist = wrists[:, np.nanmax(wrists[..., 1], axis=0).argmax()]
    if cue.name == "hand_raised":
        return float(t[np.argmax(wrist[:, 1] > np.nanmax(wrist[:, 1]) - 0.05)])
    across = joints[:, LEFT_SHOULDER] - joints[:, RIGHT_SHOULDER]
    gaze = rotate(rows[:, ROTATION:], np.array([0.0, 0.0, 1.0]))
    values = gaze[:, 1] if cue.name == "nod" else ((wrist if cue.name == "wave" else gaze) * across).sum(1)
    turns = _turning_points(t[t >= cue.start], values[t >= cue.start])
    return turns[:3][-1] if turns else cue.start


def _turning_points(t: np.ndarray, values: np.ndarray) -> list[float]:
    """The times of the peaks and troughs that stand out by a tenth of the range."""
    from scipy.signal import find_peaks

    t, values = t[np.isfinite(values)], values[np.isfinite(values)]
    peaks = [find_peaks(sign * values, prominence=np.ptp(values) / 10)[0] for sign in (1, -1)]
    return sorted(t[np.concatenate(peaks)].tolist())


def main() -> None:
    if not SHARED.is_dir():
        sys.exit(f"the reference data is not in {SHARED}: set GESTURE_AGENT_SHARED to its folder")
    model = EmotionModel.load(None)
    noticed: dict[tuple[str, str], list[bool]] = defaultdict(list)
    delays: dict[str, list[float]] = defaultdict(list)
    false: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, float] = defaultdict(float)
    problems: list[list[str]] = []  # of each take
    with tempfile.TemporaryDirectory() as folder:
        for corpus, doing, motion in takes(Path(folder)):
            sensor = Sensor(model, 0.001)
            cues = [message for message in sensor.feed(motion) if isinstance(message, Cue)]
            problems.append([f"{corpus}: {each}" for each in sensor.people[motion.subject].subject.problems])
            if expected := EXPECTED.get(doing):
                first = next((cue for cue in cues if cue.name == expected), None)
                noticed[corpus, expected].append(first is not None)
                if first:
                    delays[expected].append(first.t - plain_at(first, motion))
            elif doing not in SIGNALLING:
                false[corpus].update(cue.name for cue in cues)
                seconds[corpus] += np.ptp(motion.rows[:, TIME])

    print("| Corpus | Cue | Noticed | In the half that was not seen |\n|---|---|---|---|")
    for (corpus, name), found in noticed.items():
        # Half of Bandai's takes were seen, every other one, and half of UTKinect's people, who have two takes each.
        unseen = {"signals: bandai": found[1::2], "other-labs: utkinect": found[2::4] + found[3::4]}.get(corpus)
        print(f"| {corpus} | `{name}` | {_share(found)} | {_share(unseen) if unseen else ''} |")
    print(f"\n| Other motion | Minutes | {' | '.join(NAMES)} |\n|---|---|{'---|' * len(NAMES)}")
    false["all"], seconds["all"] = sum(false.values(), Counter()), sum(seconds.values())
    for corpus, counts in false.items():
        rates = " | ".join(f"{600 * counts[name] / seconds[corpus]:.1f}" for name in NAMES)
        print(f"| {corpus} | {seconds[corpus] / 60:.0f} | {rates} |")
    print("\n| Cue | Seconds after it is plain: median | 90th percentile |\n|---|---|---|")
    for name, values in delays.items():
        print(f"| `{name}` | {np.median(values):.2f} | {np.percentile(values, 90):.2f} |")
    print(f"\nA fault of the tracker was reported in {sum(map(bool, problems))} of {len(problems)} takes.")
    for problem, count in Counter(each for take in problems for each in take).items():
        print(f"- {count} in {problem}")


def _share(found: list[bool]) -> str:
    return f"{sum(found)} of {len(found)} ({np.mean(found):.0%})"


if __name__ == "__main__":
    main()
