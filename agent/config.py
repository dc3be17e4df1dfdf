"""The settings of `run`, from options and from a TOML file."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec

from agent.errors import UserError
from agent.files import read_text

FORMAT_VERSION = 1

FRAMES = "tcp://127.0.0.1:5555"
PUBLISH = "tcp://127.0.0.1:5556"
REQUESTS = "tcp://127.0.0.1:5557"
EMOTION_RATE = 10.0
TOWN = Path("town")  # as a scene: the built-in one

_BACKSLASHES = "A backslash starts an escape: write paths with / or in 'single quotes'"


def check_emotion_rate(rate_hz: float) -> None:
    if not 0.001 <= rate_hz <= 1000:
        raise UserError(f"the emotion rate is {rate_hz}: give a rate from 0.001 to 1000 Hz")


class Behaviour(msgspec.Struct, kw_only=True):
    """The settings that shape a session's outputs, and so go into a recording."""

    emotion_rate: float = EMOTION_RATE
    speaker: str = "average"
    stances: bool = True
    gestures: bool = True
    align: bool = False
    greet: bool = False

    def __post_init__(self) -> None:
        check_emotion_rate(self.emotion_rate)


class Settings(Behaviour, kw_only=True, forbid_unknown_fields=True):
    """Holds the settings of `run`, each under the name of its option."""

    format_version: int = FORMAT_VERSION
    source: list[str] = msgspec.field(default_factory=lambda: [FRAMES])
    publish: list[str] = msgspec.field(default_factory=lambda: [PUBLISH])
    requests: str = REQUESTS
    mqtt: str | None = None
    subjects: list[str] = []
    dashboard: Annotated[int, msgspec.Meta(ge=0, le=65535)] | None = None
    scene: Path | None = None
    record: Path | None = None
    model: Path | None = None
    people: Path | None = None
    voice: bool = False
    voice_model: str | None = None

    @property
    def scene_file(self) -> Path | None:
        return None if self.scene == TOWN else self.scene

    @property
    def speaks(self) -> bool:
        return self.voice or self.voice_model is not None

    @property
    def behaviour(self) -> Behaviour:
        return Behaviour(**{name: getattr(self, name) for name in Behaviour.__struct_fields__})


def load_settings(path: Path | None, **options: Any) -> Settings:
    """Reads the file, whose paths are relative to it. Options that are not None overrule it."""
    settings = _read(path) if path else Settings()
    return msgspec.structs.replace(settings, **{name: value for name, value in options.items() if value is not None})


def _read(path: Path) -> Settings:
    def beside(_: type, text: str) -> Path:
        if isinstance(text, str) and not text.isprintable():
            raise UserError(f"{path}: the path {text!r} has a control character. {_BACKSLASHES}")
        return TOWN if Path(text) == TOWN else path.parent / Path(text).expanduser()

    written = read_text(path)
    try:
        fields = {re.sub("[- ]", "_", name.lower()): value for name, value in msgspec.toml.decode(written).items()}
        if isinstance(version := fields.get("format_version"), int) and version > FORMAT_VERSION:
            raise UserError(f"{path} has format {version}, newer than this version reads: upgrade gesture-agent")
        for name in ("source", "publish", "subjects"):
            if isinstance(fields.get(name), str):
                fields[name] = [fields[name]]
        if isinstance(voice := fields.get("voice_model"), str) and (path.parent / voice).exists():
            fields["voice_model"] = str(path.parent / voice)
        return msgspec.convert(fields, Settings, strict=False, dec_hook=beside)
    except msgspec.ValidationError as error:
        raise UserError(f"{path}: {error}; the settings are {', '.join(Settings.__struct_fields__)}") from None
    except (msgspec.DecodeError, RecursionError) as error:
        advice = f". {_BACKSLASHES}" if "\\" in written else ""
        raise UserError(f"{path} is not TOML: {error}{advice}") from None
