"""`gesture-agent` in a real process of its own, which on Linux is forked from one that has loaded the kernels already.

That saves most of a start. A test of the start itself, or of the interpreter's environment, uses `agent_process`.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.live.harness import PATIENCE_S, Running

CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
CONTEXT.set_forkserver_preload(["tests.live.warm", __name__])


def _main(arguments, folder, environment):
    from agent import config
    from agent.cli.main import main

    config.PUBLISH = config.REQUESTS = "tcp://127.0.0.1:*"  # or the demo would take the usual ports
    os.environ.update(environment)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        with Path(folder, name).open("wb") as file:  # in text mode, Windows would double each carriage return
            os.dup2(file.fileno(), descriptor)
    sys.argv[1:] = arguments
    main()


class ForkedProcess:
    """As much of `subprocess.Popen` as the tests use. What it prints goes to files, so it never blocks."""

    def __init__(self, *arguments, env=os.environ):
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)  # its page may still hold a file
        self._outputs = [Path(self._folder.name, name) for name in ("stdout", "stderr")]
        for path in self._outputs:
            path.touch()
        self._process = CONTEXT.Process(target=_main, args=([*map(str, arguments)], self._folder.name, dict(env)))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._process.join()
        self._folder.cleanup()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def printed(self):
        return [path.read_text(encoding="utf-8") for path in self._outputs]

    def communicate(self, timeout=PATIENCE_S):
        self._process.join(timeout)
        assert self.returncode is not None, f"it is still running after {timeout} s"
        return self.printed()


class Forked(Running):
    launch = ForkedProcess


def run_forked(*arguments, status=0):
    """As the fixture `cli`."""
    with ForkedProcess(*arguments) as process:
        stdout, stderr = process.communicate()
    assert (process.returncode, "Traceback" in stderr) == (status, False), stderr
    return subprocess.CompletedProcess(arguments, status, stdout, stderr)
