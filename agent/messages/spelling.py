"""Data that a person typed, as a struct: any letter case is read, and a refusal says what is allowed."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from agent.errors import MessageError

Typed = TypeVar("Typed", bound=msgspec.Struct)

_type_of = cache(inspect.type_info)


def convert(data: object, root: type[Typed]) -> Typed:
    """Turns decoded JSON, msgpack or TOML into the struct `root`."""
    try:
        return msgspec.convert(_respell(data, _type_of(root)), root)
    except msgspec.ValidationError as error:
        raise MessageError(_explain(str(error), _type_of(root))) from None
    except RecursionError:
        raise MessageError("it is nested too deeply", "too_large") from None


def _respell(data: Any, kind: inspect.Type) -> Any:
    """Gives fields and choices their own letter case. Names that the user chooses keep theirs."""
    if data in ("", []) and _is_left_out(data, kind):
        return None
    match _present(kind), data:
        case inspect.StrType(min_length=1), int() | float() if _is_numbered_name(data, kind):
            return str(int(data))
        case inspect.StructType(cls=struct), dict():
            kinds, read = _fields(struct), {}
            for key, entry in data.items():
                name = key if key in kinds else _closest(str(key), kinds)
                name = key if name in data or name in read else name  # given twice, and so refused as unknown
                read[name] = _respell(entry, kinds[name]) if name in kinds else entry
            return read
        case inspect.LiteralType(values=values), str():
            return _closest(data, map(str, values))
        case inspect.ListType(item_type=item), list():
            return [_respell(entry, item) for entry in data]
        case inspect.DictType(value_type=item), dict():
            return {key: _respell(entry, item) for key, entry in data.items()}
    return data


def _is_left_out(empty: object, kind: inspect.Type) -> bool:
    """Unity, Go and MATLAB write an empty string or list for a field that has no value."""
    if not (isinstance(kind, inspect.UnionType) and kind.includes_none):
        return False
    present = _present(kind)
    if empty == "":
        return not isinstance(present, inspect.StrType) or bool(present.min_length)
    return not isinstance(present, inspect.ListType)


def _is_numbered_name(number: float, kind: inspect.Type) -> bool:
    """Whether it is a whole number where only a name will do, as in `"subject": 7`."""
    takes_numbers = any(isinstance(option, inspect.IntType) for option in getattr(kind, "types", ()))
    return not takes_numbers and not isinstance(number, bool) and abs(number) < 2**63 and number == int(number)


@cache
def _fields(struct: type) -> dict[str, inspect.Type]:
    return {field.name: field.type for field in getattr(_type_of(struct), "fields", ())}


def _closest(text: str, names: Iterable[str]) -> str:
    folded = text.strip().casefold()
    return next((name for name in names if name.casefold() == folded), text)


def _present(kind: inspect.Type) -> inspect.Type:
    """Gives the type of an optional field that is given."""
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind


def _explain(complaint: str, kind: inspect.Type) -> str:
    """Adds to msgspec's complaint what is allowed at that place."""
    cause, _, path = complaint.rpartition(" - at `$") if " - at `$" in complaint else (complaint, "", "")
    for step in re.findall(r"\.\w+|\[", path):
        if isinstance(kind, inspect.StructType):
            kind = _fields(kind.cls).get(step[1:], kind)
        else:
            kind = getattr(kind, "item_type", None) or getattr(kind, "value_type", kind)
        kind = _present(kind)
    fix = ""
    if isinstance(kind, inspect.LiteralType):
        fix = f"; choose from {', '.join(map(str, kind.values))}"
    elif isinstance(kind, inspect.TupleType):
        fix = "; write three numbers, such as [4, 2, 6]"
    elif isinstance(kind, inspect.StructType) and "missing" not in cause:
        fix = f"; its fields are {', '.join(_fields(kind.cls))}"
    place = f"`{path.strip('.`')}`: " if path else ""
    return place + cause[:200] + fix
