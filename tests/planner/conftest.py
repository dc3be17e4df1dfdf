import shutil
from pathlib import Path

import msgspec
import pytest

from agent import models
from agent.messages.commands import decode_command
from agent.planner.planner import Planner


@pytest.fixture(scope="session")
def request_for():
    """A request as it comes off the wire. A referent that is a string is its shape."""

    def build(referent, **fields):
        referent = {"shape": referent} if isinstance(referent, str) else referent
        return decode_command(msgspec.json.encode({"referent": referent, **fields}))

    return build


@pytest.fixture(scope="session")
def shipped():
    """For requests that leave no history."""
    return Planner()


@pytest.fixture(scope="session")
def plan(shipped, request_for):
    return lambda referent, user=None, **fields: shipped.plan(request_for(referent, **fields), user)


@pytest.fixture
def edited(tmp_path):
    """A model folder with an edited copy of a shipped file."""

    def edit(name, old, new):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if not path.exists():
            shutil.copy(models.SHIPPED / name, path)
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        return tmp_path

    return edit


@pytest.fixture(scope="session")
def replies():
    """Thirty varied things for an agent to say."""
    return (Path(__file__).parents[2] / "benchmarks/texts/varied_replies.txt").read_text(encoding="utf-8").splitlines()
