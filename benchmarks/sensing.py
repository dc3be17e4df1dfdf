"""The decoder and `sense`, beside hmmlearn's decode of the same model."""

import os
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from agent.motion.files.bvh import read_bvh
from agent.motion.skeleton import Motion
from agent.sensing.salient.viterbi import Viterbi
from agent.sensor import Sensor
from agent.training.emotion.examples.pieces import unbroken
from benchmarks.timing import Result, python, race
from tests.motion.takes import performer
from tests.sensing.motions import shipped
from tests.sensing.salient.oracle import as_hmmlearn

PEER = "hmmlearn `decode`, the same 300 states x 18"


def corpus_files(folder: Path) -> tuple[str, list[Path]]:
    """The real corpus where the tests would find it, and else as many synthetic clips."""
    archive = Path(
        os.environ.get("GESTURE_AGENT_SHARED", Path(__file__).parents[2] / "shared"), "data/mpi-emotions.tar.xz"
    )
    if archive.exists():
        with tarfile.open(archive) as opened:
            opened.extractall(folder, filter="data")
        return "the corpus's", sorted(folder.rglob("*.bvh"))
    clips = [performer(270, seed).scaled(100).bvh() for seed in range(20)]
    for n in range(1056):
        (folder / f"{n}.bvh").write_bytes(clips[n % len(clips)])
    return "synthetic", sorted(folder.glob("*.bvh"))


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        kind, files = corpus_files(Path(folder))
        clips = [read_bvh(path) for path in files]
        total, patterns = sum(len(clip.rows) for clip in clips), shipped().salient.hands.patterns
        long = np.concatenate([clip.rows for clip in clips[::8]])
        long[:, 0] = np.arange(len(long)) / 60
        features = np.concatenate([run.hands for run in unbroken(long, shipped().salient.features)])
        hmm, sample, singles = as_hmmlearn(patterns), features[:2000].astype(float), list(features[:, None])

        def one_by_one() -> None:
            decoder = Viterbi(patterns)
            for frame in singles:
                list(decoder.spans(frame))

        def sense_files() -> None:
            sensor = Sensor(shipped())
            for path in files:
                sensor.feed(clip := read_bvh(path))
                sensor.finish(clip.subject)

        def live() -> None:
            sensor = Sensor(shipped())
            for row in long[:, None]:
                sensor.feed(Motion("user", row))

        contenders = {
            "Viterbi, one frame per call, emissions included": (one_by_one, len(singles)),
            f"`Sensor` and `read_bvh`, {kind} {len(files)} files to emotions at 10 Hz": (sense_files, total),
            "`sense` on those files, start-up and printing included": (python("-m", "agent", "sense", *files), total),
            "`Sensor`, one 10-minute take": (lambda: Sensor(shipped()).feed(Motion("user", long)), len(long)),
            "`Sensor`, one frame per call": (live, len(long)),
        }
        theirs, *ours = race(lambda: hmm.decode(sample), *(run for run, _ in contenders.values()), rounds=3)
        for (what, (_, frames)), seconds in zip(contenders.items(), ours, strict=True):
            yield Result(f"{what}, per frame", seconds / frames, PEER, theirs / len(sample))
        ours, floor = race(python("-m", "agent", "sense", files[0]), python("-c", "import numba"), rounds=3)
        yield Result("`sense` on one clip", ours, "floor: importing numba", floor)
