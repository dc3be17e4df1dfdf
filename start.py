"""Sets up .venv when needed, then runs `gesture-agent ARGUMENTS`, or the tests for `python start.py test`."""

import hashlib
import os
import re
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = Path(os.environ.get("GESTURE_AGENT_VENV", ROOT / ".venv"))
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# An extra of pyproject.toml is installed when the command line, joined by spaces, matches its pattern.
EXTRAS = {
    "train": r"^(train|evaluate) |^network .*--export",
    "voice": r"--voice",
    "lsl": r"lsl://",
    "dask": r"--scheduler",
}


def install(extras: set[str]) -> None:
    """The stamp lists the extras that are installed. The extra `test` holds all the others."""
    stamp = HOME / f"installed-{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes() + bytes(ROOT)).hexdigest()[:12]}"
    installed = set(stamp.read_text(encoding="utf-8").split()) if stamp.exists() else None
    if installed is not None and (extras <= installed or "test" in installed):
        return
    print(f"Installing into {HOME}; this happens once.", file=sys.stderr)
    if not PYTHON.with_stem("pip").exists():  # making it again would overwrite a Python that may be running
        venv.create(HOME, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f"{ROOT}[{','.join(extras)}]" if extras else ROOT], stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above.")
    stamp.write_text(" ".join(extras | (installed or set())), encoding="utf-8")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("gesture-agent needs Python 3.11 or newer.")
    testing = sys.argv[1:2] == ["test"]
    needed = {extra for extra, pattern in EXTRAS.items() if re.search(pattern, " ".join(sys.argv[1:]))}
    install({"test"} if testing else needed)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiled nothing, so every start would compile it all again
    command = [str(PYTHON), "-m", "agent", *sys.argv[1:]]
    if testing:
        os.chdir(ROOT)
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the cores go to the tests' processes
        os.environ["PYTHONUTF8"] = "1"  # for the tests' own files
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *sys.argv[2:]]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the child too, which ends in its own way
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
