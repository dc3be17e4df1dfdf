"""Kernels run whatever state their cache is in."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from agent.motion.kinematics import forward
import numpy as np
print(forward(np.array([-1, 0]), np.ones((1, 2, 3)), np.tile([0.0, 0, 0, 1], (1, 2, 1)))[0].sum())
"""


def run(folder, prelude=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    return subprocess.run([sys.executable, "-c", prelude + PROGRAM], env=environment, capture_output=True, text=True)


def test_an_emptied_cache_file_is_compiled_again(tmp_path):
    assert run(tmp_path).stdout == "9.0\n"
    cached = list(tmp_path.rglob("*.nb[ic]"))
    assert cached
    for path in cached:
        path.write_bytes(b"" if path.suffix == ".nbi" else path.read_bytes()[:100] + bytes(100))
    assert run(tmp_path).stdout == "9.0\n"
    assert all(path.stat().st_size > 200 for path in cached)


def test_a_full_disk_means_compiling_without_a_cache(tmp_path):
    pytest.importorskip("resource")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert run(tmp_path, full).stdout == "9.0\n"
    assert not list(tmp_path.rglob("*.nb[ic]"))
