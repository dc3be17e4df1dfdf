"""Reading BVH with kinematics, beside pybvh."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pybvh

from agent.motion.files.bvh import read_bvh
from benchmarks.timing import Result, python, race
from tests.motion.takes import performer

PYBVH = "import pybvh, sys; pybvh.read_bvh_file(sys.argv[1]).node_positions()"


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = [Path(folder, f"{n}.bvh") for n in range(40)], Path(folder, "large.bvh")
        for n, path in enumerate(small):
            path.write_bytes(performer(250, n).scaled(100 + n).bvh())
        large.write_bytes(performer(36_000).scaled(100).bvh())
        for what, paths, frames in [
            ("250-frame files", small, 250 * len(small)),
            (f"{large.stat().st_size / 1e6:.0f} MB file", [large], 36_000),
        ]:
            ours, theirs = race(
                lambda paths=paths: [read_bvh(path) for path in paths],
                lambda paths=paths: [pybvh.read_bvh_file(path).node_positions() for path in paths],
            )
            yield Result(f"`read_bvh`, {what}, per frame", ours / frames, "pybvh, read and positions", theirs / frames)
        for what, path in [("250 frames", small[0]), ("36,000 frames", large)]:
            commands = [python("-m", "agent", command, path) for command in ("frames", "inspect")]
            *ours, theirs = race(*commands, python("-c", PYBVH, path), rounds=2)
            for command, seconds in zip(("frames", "inspect"), ours, strict=True):
                yield Result(f"`{command}`, {what}", seconds, "pybvh in a new interpreter, printing nothing", theirs)
