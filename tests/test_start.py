import runpy
import subprocess
from pathlib import Path

START = Path(__file__).parent.parent / "start.py"


def test_an_extra_is_installed_once_and_without_making_the_environment_again(tmp_path, monkeypatch):
    monkeypatch.setenv("GESTURE_AGENT_VENV", str(tmp_path / "venv"))
    start, installed = runpy.run_path(str(START)), []
    monkeypatch.setattr(subprocess, "call", lambda command, **_: installed.append(str(command[-1])))
    start["install"](set())
    written = (start["HOME"] / "pyvenv.cfg").stat().st_mtime_ns
    start["install"]({"voice"})
    start["install"]({"voice"})
    assert (start["HOME"] / "pyvenv.cfg").stat().st_mtime_ns == written
    assert installed == [str(start["ROOT"]), f"{start['ROOT']}[voice]"]
