"""The one way that numba kernels are declared."""

import contextlib
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent


@cache
def _cache_folder(part: str) -> str:
    """Numba notices changes only in a kernel's own file, but kernels take in code and constants from others."""
    shared = [_PACKAGE / "motion" / name for name in ("skeleton.py", "kinematics.py", "resample.py")]
    sources = sorted({*(_PACKAGE / part).rglob("*.py"), *shared, Path(__file__)})
    stamp = zlib.crc32(b"".join(source.read_bytes() for source in sources))
    return str(Path(numba.config.CACHE_DIR or _PACKAGE / "__pycache__") / f"{part}-{stamp:08x}")


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first loads its whole compiler, and SciPy with it: a quarter of a second and 60 MB."""
        rtsys.initialize(context)
        with contextlib.suppress(OSError):
            if cached := self._load_overload(signature, context):
                return cached
        _say_compiling()


@cache
def _say_compiling() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Compiling for this computer; this happens once.", file=sys.stderr)


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use and cache on disk. Division by zero gives inf or NaN, as in NumPy."""
    compiled = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder(function.__module__.split(".")[1])
    with contextlib.suppress(RuntimeError):  # with nowhere to write, it compiles at every start
        compiled._cache = _Cache(function)
    numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


def vector_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered so that they vectorise. NaN and infinity keep their meaning."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz", "arcp"})
