import os
import subprocess
import sys

import pytest
import typer

from agent.cli.main import build_app
from tests.motion.takes import performer

# An entry of None makes its import fail, as in an install without the extra.
PLAIN_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["joblib", "matplotlib", "pandas", "pgmpy", "scipy", "sklearn", "threadpoolctl"]))
from agent.cli.main import main
main()
"""
REQUEST = '{"referent": {"shape": "box"}}'
CORPUS = "speaker,shape,technique\n" + "P1,box,shaping\nP1,round2d,drawing\n" * 10


def plainly_installed(line, folder):
    command = [sys.executable, "-c", PLAIN_INSTALL, *line.split()]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.run(command, cwd=folder, env=environment, input=REQUEST, capture_output=True, encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "corpus.csv").write_text(CORPUS)
    (tmp_path / "take.bvh").write_bytes(performer(40).bvh())
    (tmp_path / "labels.csv").write_text("file,subject,label\ntake.bvh,a,sad\ntake.bvh,b,happy\n")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "train gestures corpus.csv --out lab",
        "evaluate gestures corpus.csv",
        "train emotion labels.csv --out lab",
        "evaluate emotion labels.csv",
        "network --export average.net",
    ],
)
def test_a_command_that_needs_the_extra_says_how_to_get_it(folder, line):
    result = plainly_installed(line, folder)
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1
    assert 'pip install ".[train]"' in result.stderr


@pytest.mark.parametrize("line", ["train emotion --help", "network", "plan", "sense take.bvh", "inspect take.bvh"])
def test_the_other_commands_need_no_extra(folder, line):
    result = plainly_installed(line, folder)
    assert result.returncode == 0, result.stderr
    assert result.stdout


def test_help_gives_flags_no_value_and_commands_their_whole_summary(capsys):
    for line in (["--help"], ["train", "gestures", "--help"]):
        typer.main.get_command(build_app()).main(line, "gesture-agent", standalone_mode=False)
    words = " ".join(capsys.readouterr().out.split())
    assert "--force Replace" in words
    assert "emotion and gestures out." in words
