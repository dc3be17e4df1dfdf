import pytest

from tests.live.forked import run_forked


@pytest.fixture(scope="session")
def cli():
    return run_forked
