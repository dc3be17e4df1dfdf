"""What all messages share: the envelope of outputs, and decoding within limits."""

import json
import logging
from collections.abc import Iterable
from typing import Annotated, Generic, Literal, TypeVar

import msgspec

from agent.errors import MessageError, UserError

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 256 * 1024
MAX_OUTPUT_BYTES = 16 << 20  # the performance of the longest utterance is larger than any input

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=128)]
Integer = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]
Id = Name | Integer
Message = TypeVar("Message")


class Strict(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """An input in which a mistyped field name is refused."""


class Input(Strict, tag_field="type", kw_only=True):
    """Anything that the request socket takes."""

    v: Literal[1] = 1
    seq: Integer | None = None


class Output(msgspec.Struct, tag_field="type", kw_only=True, gc=False):
    """Anything that the agent sends. The session fills in `seq`, counted per type from 1, when it publishes."""

    v: int = 1
    seq: int = 0

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Error(Output, tag="error", kw_only=True):
    """The reply to a request that was refused."""

    id: Id | None = None
    code: str
    message: str

    @classmethod
    def of(cls, id: Id | None, error: Exception) -> "Error":
        """An exception that is no refusal is a fault of the agent's, and is logged in full."""
        if isinstance(error, UserError):
            return cls(id=id, code=error.code if isinstance(error, MessageError) else "invalid", message=str(error))
        log.error("the command %r failed", id, exc_info=error)
        return cls(
            id=id, code="internal", message=f"a fault in the agent ({type(error).__name__}): its log has the rest"
        )


class Numbering:
    """Gives outputs their `seq`."""

    def __init__(self) -> None:
        self._counts: dict[type[Output], int] = {}

    def stamp(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            output.seq = self._counts[type(output)] = self._counts.get(type(output), 0) + 1


class Tick(msgspec.Struct, gc=False):
    """The seconds for which the process has been running, less any for which it was held up."""

    now: float


class StoredLessons(msgspec.Struct, gc=False):
    """What a subject taught in an earlier run."""

    subject: str
    data: bytes


pack = msgspec.msgpack.Encoder().encode
to_json = msgspec.json.Encoder().encode


def is_json(payload: bytes) -> bool:
    """A msgpack map starts with a byte from 0x80 to 0xdf, and JSON text never does."""
    return not b"\x80" <= payload[:1] <= b"\xdf"


class Decoder(Generic[Message]):
    """Reads one type of message from msgpack or JSON."""

    def __init__(self, message_type: type[Message], max_bytes: int = MAX_MESSAGE_BYTES) -> None:
        self._max_bytes = max_bytes
        self._type = message_type
        self._json = msgspec.json.Decoder(message_type).decode
        self._msgpack = msgspec.msgpack.Decoder(message_type).decode

    def __call__(self, payload: bytes) -> Message:
        if len(payload) > self._max_bytes:
            raise MessageError(f"the message has {len(payload)} bytes; the limit is {self._max_bytes}", "too_large")
        try:
            if not is_json(payload):
                return self._msgpack(payload)
            if b"NaN" in payload or b"Infinity" in payload:  # not strictly JSON, but what Python's own writer gives
                to_json(data := json.loads(payload))  # refuses half a surrogate pair, which no reply could repeat
                return msgspec.convert(data, self._type)
            return self._json(payload)
        except msgspec.ValidationError as error:
            raise MessageError(str(error)) from None
        except (msgspec.DecodeError, ValueError) as error:
            raise MessageError(f"not a msgpack or JSON map: {error}", "malformed") from None
        except RecursionError:
            raise MessageError("the message is nested too deeply", "too_large") from None
