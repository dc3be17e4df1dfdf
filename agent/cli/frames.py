"""`gesture-agent frames`."""

import sys

from agent.cli.reading import Fps, Mapping, MotionFile, Up


def command(file: MotionFile, fps: Fps = None, mapping: Mapping = None, up: Up = None) -> None:
    """Print a motion file as `frame` messages, one JSON line each."""
    import heapq

    import numpy as np

    from agent.messages.wire import to_json
    from agent.motion.files.opening import FileMotion
    from agent.motion.frames import to_frames
    from agent.streams.files import read_motion

    motions = read_motion(file, fps=fps, mapping=mapping, up=up)
    for motion in motions:
        if isinstance(motion, FileMotion):
            motion.rows = np.concatenate([motion.opening, motion.rows])
        for warning in motion.warnings:
            print(f"{file}: {warning}", file=sys.stderr)
    frames = heapq.merge(*map(to_frames, motions), key=lambda frame: frame.t)
    sys.stdout.buffer.writelines(to_json(frame) + b"\n" for frame in frames)
