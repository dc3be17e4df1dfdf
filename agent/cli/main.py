"""The `gesture-agent` command."""

import importlib
import io
import logging
import os
import sys

import typer

from agent.errors import UserError
from agent.files import printable

# Each is the function `command` of the module with that name, in this package.
COMMANDS = (
    *("demo", "run", "say", "play", "bridge", "replay", "inspect", "frames", "sense", "plan", "diagnose", "network"),
    *("schema", "keys", "train_emotion", "train_gestures", "evaluate_emotion", "evaluate_gestures"),
)
GROUPS = {
    "": "Senses a person's emotion from live motion, and plans the gestures of a virtual agent.",
    "train": "Write a model folder from a corpus.",
    "evaluate": "Cross-validate on a corpus.",
}


def build_app() -> typer.Typer:
    groups = {name: typer.Typer(help=text, add_completion=False) for name, text in GROUPS.items()}
    for module in COMMANDS:
        group, _, name = module.rpartition("_")
        groups[group].command(name)(importlib.import_module(f"agent.cli.{module}").command)
    app = groups.pop("")
    for name, child in groups.items():
        app.add_typer(child, name=name)
    return app


class _Printable(logging.Formatter):
    """A name from a file or a sender may hold terminal escapes."""

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().format(record).split("\n")))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it would take a code page that lacks names
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    handler = logging.StreamHandler()
    handler.setFormatter(_Printable())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("agent").setLevel(logging.INFO)
    try:
        status = typer.main.get_command(build_app()).main(
            sys.argv[1:] or ["--help"], "gesture-agent", standalone_mode=False
        )
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except UserError as error:
        status = _refuse(str(error))
    except OSError as error:
        status = _refuse(f"cannot use {error.filename}: {error.strerror}" if error.filename else str(error))
    except typer.TyperException as error:
        status = _refuse(f"{error.format_message()} See --help.")
    sys.exit(status)


def _refuse(cause: str) -> int:
    print("gesture-agent:", printable(" ".join(cause.split())), file=sys.stderr)
    return 2
