"""Everything that the request socket takes."""

from typing import Any, get_args

import msgspec

from agent.errors import MessageError
from agent.messages.control import Attend, Configure, Marker, Teach
from agent.messages.gestures import Cancel, Perform, Request, Reset
from agent.messages.spelling import convert
from agent.messages.utterances import Utterance
from agent.messages.wire import Decoder, Id

Command = Request | Utterance | Perform | Cancel | Reset | Attend | Teach | Marker | Configure
COMMANDS: dict[str, type[Command]] = {kind.__struct_config__.tag: kind for kind in get_args(Command)}


class _Id(msgspec.Struct):
    id: Id | None = None


_decode_request, _decode_map, _decode_id = Decoder(Request), Decoder(dict[str, Any]), Decoder(_Id)


def decode_command(payload: bytes) -> Command:
    """A message from the request socket. One without a `type` is a request."""
    try:
        return _decode_request(payload)
    except MessageError as error:
        if error.code != "invalid":
            raise
    fields = _decode_map(payload)
    tag = fields.pop("type", "request")
    if not isinstance(tag, str) or tag.lower() not in COMMANDS:
        raise MessageError(f"`type` must be one of {', '.join(COMMANDS)}")
    return convert(fields, COMMANDS[tag.lower()])


def command_id(payload: bytes) -> Id | None:
    """The `id` of a command that was refused, if it can be read."""
    try:
        return _decode_id(payload).id
    except MessageError:
        return None
