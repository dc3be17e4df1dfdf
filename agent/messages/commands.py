"""Everything that the request socket takes."""

import json
from collections.abc import Mapping
from typing import Any, get_args

import msgspec

from agent.errors import MessageError
from agent.messages import halves
from agent.messages.control import Attend, Configure, Marker, Teach
from agent.messages.gestures import Cancel, Perform, Request, Reset
from agent.messages.spelling import convert
from agent.messages.utterances import Utterance
from agent.messages.wire import Decoder, Id, Input, to_json

Command = Request | Utterance | Perform | Cancel | Reset | Attend | Teach | Marker | Configure
COMMANDS: dict[str, type[Command]] = {cls.__struct_config__.tag: cls for cls in get_args(Command)}


class _Id(msgspec.Struct):
    id: Id | None = None


_decode_request, _decode_map, _decode_id = Decoder(Request), Decoder(dict[str, Any]), Decoder(_Id)


def decode_command(payload: bytes) -> Command:
    """Reads a message from the request socket. One without a `type` is a request."""
    try:
        return _decode_request(payload)
    except MessageError as error:
        if error.code == "too_large":
            raise
    try:
        fields = _decode_map(payload)
    except MessageError:
        if not (fields := _with_half_an_emoji(payload)):
            raise
    return _from_fields(fields)


def to_command(given: object, **fields: Any) -> Command:
    """Reads a command, a dict of one or a text to say, with more `fields`, and checks it as if it were sent."""
    if isinstance(given, str):
        given = {"type": "utterance", "text": given}
    elif isinstance(given, Input):
        given = {"type": given.__struct_config__.tag, **msgspec.structs.asdict(given)}
    if not isinstance(given, Mapping):
        raise MessageError(f"a command must be a text, a dict or a message, not {type(given).__name__}")
    return _from_fields(msgspec.to_builtins(_carrying_halves({**given, **fields}), enc_hook=plain))


def plain(value: Any) -> object:
    """Turns NumPy's arrays and numbers into what a message can hold."""
    if not hasattr(value, "tolist"):
        raise MessageError(f"a message cannot hold a {type(value).__name__}: use numbers, texts, lists and dicts")
    return value.tolist()


def _from_fields(fields: dict[str, Any]) -> Command:
    tag = fields.pop("type", "request")
    if not isinstance(tag, str) or tag.lower() not in COMMANDS:
        raise MessageError(f"`type` must be one of {', '.join(COMMANDS)}")
    try:
        return msgspec.convert(fields, COMMANDS[tag.lower()])
    except (msgspec.ValidationError, RecursionError):  # it may only be spelled differently, which is slower to read
        return convert(fields, COMMANDS[tag.lower()])


def _carrying_halves(fields: dict[str, Any]) -> dict[str, Any]:
    if fields.get("type") == "utterance" and isinstance(text := fields.get("text"), str):
        return {**fields, "text": halves.carry(text)}
    return fields


def _with_half_an_emoji(payload: bytes) -> dict[str, Any]:
    """Gives the fields of a JSON utterance whose text has half of a surrogate pair, or else none."""
    try:
        return _decode_map(to_json(_carrying_halves(json.loads(payload))))
    except (ValueError, AttributeError, RecursionError, MessageError):
        return {}


def command_id(payload: bytes) -> Id | None:
    """Gives the `id` of a command that was refused, if it can be read."""
    try:
        return _decode_id(payload).id
    except MessageError:
        return None
