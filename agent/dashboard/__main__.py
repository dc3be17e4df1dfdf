"""`python -m agent.dashboard`, which `demo` and `run --dashboard` start. It ends when nobody reads its output."""

import argparse
import contextlib
import logging
import os
import shutil
import signal
import sys
import threading
import time
from functools import partial
from pathlib import Path

from agent import loop
from agent.dashboard.server import serve
from agent.errors import UserError

HEARTBEAT_S = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m agent.dashboard", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1; 0 picks a free one")
    parser.add_argument("--publish", required=True, help="where the agent publishes")
    parser.add_argument("--requests", required=True, help="where the agent takes requests")
    parser.add_argument("--frames", required=True, help="where the agent takes the frames of cameras and files")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder of its own, which it deletes at the end")
    parser.add_argument("--model", type=Path, help="a model folder with its own fingers.csv")
    parser.add_argument("--scene", type=Path, help="the landmarks to offer, instead of the town's")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the page holds nothing that must be saved
    try:
        loop.run(serve(**vars(arguments), listening=partial(_announce, arguments.scratch)))
    except UserError as error:
        print(f"gesture-agent: {error}", file=sys.stderr)
        sys.exit(2)


def _announce(scratch: Path, url: str) -> None:
    print(url, flush=True)
    threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True).start()


def _exit_with_parent(scratch: Path) -> None:
    """Writes until the pipe breaks. A thread that waited on stdin would hang NumPy's import on Windows."""
    with contextlib.suppress(OSError):
        while True:
            time.sleep(HEARTBEAT_S)
            os.write(sys.stdout.fileno(), b"\n")
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
