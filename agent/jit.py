"""The one way that numba kernels are declared."""

import contextlib
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_SHARED_SOURCES = [
    _PACKAGE / "motion" / name
    for name in ("skeleton.py", "vectors.py", "kinematics.py", "resample.py", "timeouts.py", "face.py")
]
_ROOM_BYTES = 32 << 20  # several times what all the kernels take
_LARGEST_FILE_BYTES = 1 << 20


def kernel(function: Function) -> Function:
    """Compiles on first use, and caches on disk if there is room. Division by zero gives inf or NaN, as in NumPy.

    There is no fast math: with it, fresh and cached code round differently, and a run would differ from its replay.
    """
    folder = _cache_folder(function.__module__.split(".")[1])
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(function, error_model="numpy", cache=folder is not None))
    finally:
        numba.config.CACHE_DIR = usual


def has_empty_cache(package: str) -> bool:
    """Whether this subpackage's kernels have a cache, and none of them is in it yet."""
    folder = _cache_folder(package)
    return folder is not None and not any(folder.rglob("*.nbi"))


@cache
def _cache_folder(package: str) -> Path | None:
    """Named by the sources: numba notices changes only in a kernel's own file, but kernels use code from others."""
    sources = sorted({*(_PACKAGE / package).rglob("*.py"), *_SHARED_SOURCES, Path(__file__)})
    name = f"{package}-{zlib.crc32(b''.join(source.read_bytes() for source in sources)):08x}"
    for root in (numba.config.CACHE_DIR or _PACKAGE / "__pycache__", platformdirs.user_cache_path("gesture-agent")):
        with contextlib.suppress(OSError):
            folder = Path(root, name)
            folder.mkdir(parents=True, exist_ok=True)
            if _has_room(folder):
                _remove_damaged(folder)
                return folder
    return None


def _has_room(folder: Path) -> bool:
    """Numba raises from inside a kernel's first call if it cannot save it. Only a real write meets a quota."""
    with tempfile.TemporaryFile(dir=folder) as probe:
        probe.write(bytes(_LARGEST_FILE_BYTES))
        probe.flush()
    return shutil.disk_usage(folder).free > _ROOM_BYTES


def _remove_damaged(folder: Path) -> None:
    """Numba compiles again what is missing, but raises on a file that a power cut emptied or cut short."""
    for path in folder.rglob("*.nb[ic]"):
        with path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            ending = file.read()
        if not ending.endswith(b"."):  # every pickle ends so
            path.unlink(missing_ok=True)
