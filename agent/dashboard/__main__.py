"""`python -m agent.dashboard`, which `demo` and `run --dashboard` start. It ends when its stdin closes."""

import argparse
import asyncio
import contextlib
import logging
import os
import signal
import sys
import threading
from pathlib import Path

from agent.errors import UserError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m agent.dashboard", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1; 0 picks a free one")
    parser.add_argument("--publish", required=True, help="where the agent publishes")
    parser.add_argument("--requests", required=True, help="where the agent takes requests")
    parser.add_argument("--frames", required=True, help="where the agent takes the frames of a dropped BVH file")
    parser.add_argument("--model", type=Path, help="a model folder with its own fingers.csv")
    parser.add_argument("--scene", type=Path, help="the landmarks to offer, instead of the town's")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the page holds nothing that must be saved
    threading.Thread(target=_exit_with_parent, daemon=True).start()

    from agent.dashboard.server import serve

    try:
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(serve(**vars(arguments)))
    except UserError as error:
        print(f"gesture-agent: {error}", file=sys.stderr)
        sys.exit(2)


def _exit_with_parent() -> None:
    with contextlib.suppress(OSError):
        while os.read(0, 4096):
            pass
    os._exit(0)


if __name__ == "__main__":
    main()
