"""Shortens the wait at a first start, by compiling three parts of sensing at once. They meet in numba's cache."""

import gc
import os
import subprocess
import sys
from contextlib import ExitStack

import numpy as np

from agent.jit import has_empty_cache
from agent.motion.resample import CONTINUE, FPS
from agent.motion.skeleton import ROW
from agent.sensing.cues.detector import CueDetector
from agent.sensing.front.body import SIGNALS
from agent.sensing.front.stretches import Front
from agent.sensing.judge.judge import FrameJudge, Verdicts
from agent.sensing.model import EmotionModel
from agent.sensing.recogniser import Recogniser


def run_judge() -> None:
    FrameJudge().push(np.zeros((1, ROW)))


def run_front_and_cues() -> None:
    rows = np.zeros((1, ROW))
    verdicts = Verdicts(np.full(1, CONTINUE, np.int64), np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1))
    CueDetector().push(rows, None, False, verdicts)
    list(Front().stretches(rows, None, verdicts))


def run_recogniser() -> None:
    signals, activities = np.zeros((FPS, 2, SIGNALS), np.float32), np.zeros(FPS, np.int64)
    Recogniser("", EmotionModel.load(None)).push(signals, activities, None, reading_due=False)


OTHER_PARTS = {"front": run_front_and_cues, "recogniser": run_recogniser}


def fill_cache() -> None:
    """Compiles the judge here, and each other part in a process of its own. What fails there is compiled on use."""
    if not has_empty_cache("sensing") or os.cpu_count() == 1:
        return
    with ExitStack() as stack:
        for part in OTHER_PARTS:
            command = [sys.executable, "-P", "-m", __name__, part]
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        gc.disable()  # collecting garbage takes a tenth of the compiler's time
        stack.callback(gc.enable)
        run_judge()


if __name__ == "__main__":
    gc.disable()
    OTHER_PARTS[sys.argv[1]]()
