"""The options of every command that reads a motion file."""

from pathlib import Path
from typing import Annotated

import typer

from agent.errors import UserError

MOTION_FILE = "BVH, C3D, TRC, a CSV table of points, JSON lines of frames, or a recording."


def _axis(written: str | None) -> str | None:
    """Spells an axis with its sign and in upper case, so that `z` becomes `+Z`."""
    if written is None:
        return None
    axis = written.upper() if written.startswith(("+", "-")) else f"+{written.upper()}"
    if axis[1:] not in ("X", "Y", "Z"):
        raise UserError(f"--up is {written!r}: write x, y or z, with a minus sign if that axis points down")
    return axis


MotionFile = Annotated[Path, typer.Argument(metavar="FILE", help=MOTION_FILE)]
Fps = Annotated[
    float | None,
    typer.Option("--fps", min=1, max=2000, help="The true frame rate of a file whose own is wrong or missing."),
]
Mapping = Annotated[
    Path | None,
    typer.Option("--mapping", metavar="FILE", help="Which of the file's joints or markers is which, where unclear."),
]
Up = Annotated[
    str | None,
    typer.Option("--up", metavar="AXIS", callback=_axis, help="The file's up axis, such as z or -y. Default: found."),
]
