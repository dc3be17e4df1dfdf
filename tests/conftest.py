import asyncio
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

from agent.errors import UserError
from agent.voice.synthesis import DEFAULT_VOICE, check_installed, find_voice
from tests.ports import free_port as find_port

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails")


@pytest.hookimpl(optionalhook=True)  # pytest-asyncio's oldest versions lack it
def pytest_asyncio_loop_factories():
    """Tests get the agent's own kind of loop, since Windows' default one cannot watch sockets."""
    return {"selector": asyncio.SelectorEventLoop}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"no test may skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    """The reference data that cannot ship with the project."""
    folder = Path(os.environ.get("GESTURE_AGENT_SHARED", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the reference data: set GESTURE_AGENT_SHARED to its folder")
    return folder


@pytest.fixture(scope="session")
def corpus(shared, tmp_path_factory):
    """The MPI corpus's folder, with labels.csv and bvh/."""
    folder = tmp_path_factory.mktemp("corpus")
    with tarfile.open(shared / "data/mpi-emotions.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "mpi-emotions"


@pytest.fixture(scope="session")
def program():
    """Finds an installed program, or skips."""

    def find(name):
        path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
        return path or pytest.skip(f"needs {name} on PATH")

    return find


@pytest.fixture(scope="session")
def voice():
    """The file of the default voice, which is downloaded once."""
    try:
        check_installed()
        return find_voice(DEFAULT_VOICE)
    except UserError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def cli():
    """Runs `gesture-agent ARGS` to its end, and checks the exit status."""

    def run(*args, status=0, stdin=None, **options):
        command = [sys.executable, "-m", "agent", *map(str, args)]
        result = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def free_port():
    """Gives a loopback port that nothing uses."""
    return find_port
