"""Shortens the wait at a first start, by compiling the recogniser's kernels in a second process.

The first process begins with the kernels that frames meet first. By the time it needs these, they are in the cache.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from agent.jit import has_empty_cache
from agent.motion.resample import FPS
from agent.sensing.front.body import SIGNALS
from agent.sensing.model import EmotionModel
from agent.sensing.recogniser import Recogniser


@contextmanager
def second_compiler() -> Iterator[None]:
    """Runs the second process meanwhile, if it can help. Should it fail, this one compiles everything."""
    if not has_empty_cache("sensing") or os.cpu_count() == 1:
        yield
        return
    command = [sys.executable, "-P", "-m", __name__]
    gc.disable()  # collecting garbage takes a tenth of the compiler's time
    try:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            yield
    finally:
        gc.enable()


def run_recogniser() -> None:
    signals, activities = np.zeros((FPS, 2, SIGNALS), np.float32), np.zeros(FPS, np.int64)
    Recogniser("", EmotionModel.load(None)).push(signals, activities, None, reading_due=False)


if __name__ == "__main__":
    gc.disable()
    run_recogniser()
