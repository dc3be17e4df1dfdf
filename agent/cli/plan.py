"""`gesture-agent plan`."""

import enum
import gc
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.avatars import AvatarFile, BoneMapping, load_avatar
from agent.cli.documents import Documents, Refusals, print_pieces, read_documents
from agent.cli.options import Model, Seed
from agent.errors import MessageError, UserError

if TYPE_CHECKING:
    from agent.messages.commands import Command
    from agent.messages.gestures import Gesture
    from agent.messages.utterances import Performance
    from agent.messages.wire import Output
    from agent.planner.planner import Planner

Speaker = Annotated[str, typer.Option("--speaker", metavar="NAME", help="The style of messages that name none.")]
SceneFile = Annotated[
    Path | None, typer.Option("--scene", metavar="FILE", help="Landmarks that a text may name. `town` is built in.")
]


class Format(enum.StrEnum):
    json = "json"
    murml = "murml"
    bml = "bml"
    bvh = "bvh"


class Vocabulary(enum.StrEnum):
    asap = "asap"
    murml = "murml"


def command(
    file: Documents = None,
    model: Model = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="What to print.")] = Format.json,
    speaker: Speaker = "average",
    seed: Seed = 0,
    scene: SceneFile = None,
    handshapes: Annotated[
        Vocabulary | None,
        typer.Option(case_sensitive=False, help="The handshapes' names in XML. Default: asap in BML, murml in MURML."),
    ] = None,
    character: Annotated[str, typer.Option(metavar="NAME", help="The `characterId` of BML blocks.")] = "",
    avatar: AvatarFile = None,
    mapping: BoneMapping = None,
) -> None:
    """Print a `performance` for each `utterance`, and a `gesture` for each `request`."""
    from agent.messages.gestures import Gesture
    from agent.messages.utterances import Performance
    from agent.messages.wire import to_json
    from agent.planner.planner import Planner
    from agent.planner.scene import load_scene

    if avatar and format is not Format.bvh:
        raise UserError(f"--avatar is for --format bvh, because {format} holds gestures for any body")
    figure = load_avatar(avatar, mapping)
    landmarks = load_scene(scene, model) if scene else None
    refusals = Refusals()
    planner = Planner(model, speaker=speaker, seed=seed, scene=landmarks)
    gc.freeze()  # the collector need not search the modules and tables again
    replies = _plan(planner, read_documents(file), refusals)
    if format is Format.json:
        print_pieces((to_json(reply) + b"\n" for reply in replies), file)
    else:
        from agent.animation.export import export
        from agent.body.proportions import STANDARD

        planned = (reply for reply in replies if isinstance(reply, Gesture | Performance))
        body = figure.body if figure else STANDARD
        pieces = export(planned, format.value, model, handshapes.value if handshapes else None, character, body, seed)
        print_pieces((piece.encode() for piece in pieces), file)
    refusals.conclude()


def _plan(planner: "Planner", documents: Iterable[tuple[str, bytes]], refusals: Refusals) -> Iterator["Output"]:
    from agent.messages.commands import decode_command
    from agent.messages.wire import Numbering

    numbering = Numbering()
    for place, payload in documents:
        try:
            reply = _obey(planner, decode_command(payload))
        except MessageError as error:
            yield refusals.answer(place, payload, error)
            continue
        if reply:
            numbering.stamp([reply])
            yield reply
    for reply in planner.finish():
        numbering.stamp([reply])
        yield reply


def _obey(planner: "Planner", message: "Command") -> "Gesture | Performance | None":
    """Passes over commands that concern only sensing or recording, so that a live session's can be planned."""
    from agent.messages import control, gestures, utterances

    match message:
        case gestures.Request():
            return planner.plan(message)
        case utterances.Utterance():
            return planner.say(message)
        case gestures.Perform():
            return planner.perform(message.id)
        case gestures.Cancel():
            planner.cancel(message.id)
        case gestures.Reset() if message.conversation or not message.subject:
            planner.reset(message.conversation)
        case control.Configure():
            planner.configure(speaker=message.speaker, gestures=message.gestures, align=message.align)
    return None
