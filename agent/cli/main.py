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
    *("bake", "schema", "keys", "train_emotion", "train_gestures", "evaluate_emotion", "evaluate_gestures"),
)
GROUPS = {
    "": "Senses a person's emotion from live motion, and plans the gestures of a virtual agent.",
    "train": "Write a model folder from a corpus.",
    "evaluate": "Cross-validate on a corpus.",
}
# What the extra `train` installs, by the names under which it is imported. Commands import these only when they run.
TRAINING_LIBRARIES = ("joblib", "matplotlib", "pgmpy", "scipy", "sklearn", "threadpoolctl")


def build_app() -> typer.Typer:
    # Typer's rich help writes `<bool>` after every flag, as if it took a value. The plain help is also quicker.
    groups = {
        name: typer.Typer(help=text, add_completion=False, rich_markup_mode=None) for name, text in GROUPS.items()
    }
    for module in COMMANDS:
        group, _, name = module.rpartition("_")
        command = importlib.import_module(f"agent.cli.{module}").command
        summary = command.__doc__.partition("\n\n")[0]  # which the list of commands would otherwise cut short
        groups[group].command(name, short_help=summary)(command)
    app = groups.pop("")
    for name, child in groups.items():
        app.add_typer(child, name=name)
    return app


class _Printable(logging.Formatter):
    """Spells out the terminal escapes that a name from a file or a sender may hold."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        """Keeps a message on one line, so that a name with a line break cannot pose as another message."""
        return super().formatMessage(record).replace("\n", "\\n").replace("\u2028", " ").replace("\u2029", " ")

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
    except UnicodeEncodeError as error:  # Python hands over such an argument's bytes as lone surrogates
        status = _refuse(f"{error.object[:200]} is not UTF-8: type it again, or rename the file")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in TRAINING_LIBRARIES:
            raise
        status = _refuse('this command needs the extra `train`: in the clone, run pip install ".[train]"')
    except typer.TyperException as error:
        status = _refuse(f"{error.format_message()} (see --help)")
    sys.exit(status)


def _refuse(cause: str) -> int:
    print("gesture-agent:", printable(" ".join(cause.split())), file=sys.stderr)
    return 2
