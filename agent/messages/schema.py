"""Every message by its `type`, and their JSON Schema."""

from typing import Any

import msgspec

from agent.errors import UserError
from agent.messages.commands import COMMANDS
from agent.messages.control import Attending, Configured, Marked, Taught
from agent.messages.frame import Frame
from agent.messages.gestures import Cancelled, Done, Gesture, Request
from agent.messages.sensing import Cue, Emotion, Segment, Skeleton, Strategy
from agent.messages.status import Status
from agent.messages.utterances import Finished, Performance, Speech
from agent.messages.wire import Error, Output

INPUTS: dict[str, type[msgspec.Struct]] = {"frame": Frame, **COMMANDS}
OUTPUTS: dict[str, type[Output]] = {
    str(kind.__struct_config__.tag): kind
    for kind in (
        *(Emotion, Cue, Segment, Strategy, Gesture, Performance, Speech, Status, Skeleton),
        *(Finished, Attending, Cancelled, Done, Taught, Marked, Configured, Error),
    )
}


def json_schema(message_type: str | None = None) -> dict[str, Any]:
    """The schema of one type of message, or of any. `cancel` and `reset` cover both the command and its echo."""
    types = [*dict.fromkeys([*INPUTS, *OUTPUTS])]
    if message_type not in (None, *types):
        raise UserError(f"there is no message type {message_type!r}: choose from {', '.join(types)}")
    kinds = [kind for tag, kind in [*INPUTS.items(), *OUTPUTS.items()] if message_type in (None, tag)]
    choices, definitions = msgspec.json.schema_components(kinds)
    for kind in kinds:  # msgspec says what its decoder needs, which is not quite what the wire promises
        definition = definitions[kind.__name__]
        if issubclass(kind, Output):
            definition["required"] = list(definition["properties"])
        elif kind in (Frame, Request):
            definition["required"] = [name for name in definition["required"] if name != "type"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "anyOf": list(choices), "$defs": definitions}
