"""The options of the commands that take a character."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.errors import UserError

if TYPE_CHECKING:
    from agent.body.avatar import Avatar

AvatarFile = Annotated[
    Path | None,
    typer.Option("--avatar", metavar="FILE", help="A humanoid GLB or VRM, whose proportions the motion is fitted to."),
]
BoneMapping = Annotated[
    Path | None,
    typer.Option("--mapping", metavar="FILE.csv", help="Names the bones of a GLB whose own names are not known."),
]


def load_avatar(avatar: Path | None, mapping: Path | None) -> "Avatar | None":
    if avatar is None:
        if mapping:
            raise UserError("--mapping names the bones of a character: add --avatar FILE")
        return None
    from agent.body.avatar import read_avatar

    return read_avatar(avatar, mapping)
