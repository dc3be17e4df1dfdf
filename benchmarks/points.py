"""Reading files of points to skeleton rows, beside the libraries that read them to bare coordinates."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import c3d
import ezc3d
import pandas
from trc import TRCData

from agent.streams.files import read_motion
from benchmarks.timing import Result, race
from tests.motion import exports
from tests.motion.takes import performer


def _c3d(path: Path) -> object:
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        return [points for _, points, _ in c3d.Reader(file).read_frames()]


def _write(folder: Path, frames: int) -> None:
    take = performer(frames)
    markers = exports.plug_in_gait(take)
    exports.write_with_ezc3d(folder / "markers.c3d", markers)
    (folder / "markers.trc").write_text(exports.trc(markers))
    (folder / "motive.csv").write_text(exports.motive({"Anna": take}))
    titles = [f"{part}{i}" for i in range(33) for part in "xyzv"]
    landmarks = exports.mediapipe(take).reshape(frames, -1).tolist()
    rows = [["time", *titles], *([i / 60, *row] for i, row in enumerate(landmarks))]
    (folder / "mediapipe.csv").write_text(exports.lines(rows))


PEERS = [
    ("markers.c3d", "c3d", _c3d),
    ("markers.c3d", "ezc3d", lambda path: ezc3d.c3d(str(path))),
    ("markers.trc", "trc-data-reader", lambda path: TRCData().load(path)),
    ("markers.trc", "pandas", lambda path: pandas.read_csv(path, sep="\t", skiprows=6, header=None)),
    ("motive.csv", "pandas", lambda path: pandas.read_csv(path, skiprows=6)),
    ("mediapipe.csv", "pandas", pandas.read_csv),
]


def measure() -> Iterator[Result]:
    for frames, rounds in ((250, 5), (12_000, 2)):
        with tempfile.TemporaryDirectory() as folder:
            _write(Path(folder), frames)
            for name, peer, read in PEERS:
                path = Path(folder, name)
                ours, theirs = race(lambda p=path: read_motion(p), lambda p=path, r=read: r(p), rounds=rounds)
                yield Result(f"`read_motion`, {name}, {frames:,} frames", ours, f"{peer}, coordinates only", theirs)
