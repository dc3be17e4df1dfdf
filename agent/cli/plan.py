"""`gesture-agent plan`."""

import enum
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.documents import Documents, Refusals, print_pieces, read_documents
from agent.cli.options import Model, Seed
from agent.errors import MessageError

if TYPE_CHECKING:
    from agent.messages.wire import Output
    from agent.planner.planner import Planner


class Format(enum.StrEnum):
    json = "json"
    murml = "murml"
    bml = "bml"
    bvh = "bvh"


def command(
    file: Documents = None,
    model: Model = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="What to print.")] = Format.json,
    speaker: Annotated[str, typer.Option(metavar="NAME", help="The style of requests that name none.")] = "average",
    seed: Seed = 0,
) -> None:
    """Read `request` messages and print one `gesture` for each."""
    from agent.messages.gestures import Gesture
    from agent.messages.wire import to_json
    from agent.planner.planner import Planner

    refusals = Refusals()
    replies = _plan(Planner(model, speaker=speaker, seed=seed), read_documents(file), refusals)
    if format is Format.json:
        print_pieces((to_json(reply) + b"\n" for reply in replies), file)
    else:
        from agent.animation.export import export

        gestures = (reply for reply in replies if isinstance(reply, Gesture))
        print_pieces((piece.encode() for piece in export(gestures, format.value, model)), file)
    refusals.conclude()


def _plan(planner: "Planner", documents: Iterable[tuple[str, bytes]], refusals: Refusals) -> Iterator["Output"]:
    from agent.messages.commands import decode_command
    from agent.messages.gestures import Cancel, Perform, Request

    seq = 0
    for place, payload in documents:
        try:
            message = decode_command(payload)
            if isinstance(message, Request | Perform):
                gesture = planner.plan(message) if isinstance(message, Request) else planner.perform(message.id)
                gesture.seq = seq = seq + 1
                yield gesture
            elif isinstance(message, Cancel):
                planner.cancel(message.id)
            elif message.conversation or not message.subject:
                planner.reset(message.conversation)
        except MessageError as error:
            yield refusals.answer(place, payload, error)
