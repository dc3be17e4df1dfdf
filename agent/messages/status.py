"""The process's report on itself."""

from typing import Literal

import msgspec

from agent.messages.wire import Output


class SourceStatus(msgspec.Struct, kw_only=True):
    """One `--source`. `problem` is the latest reason for a rejected message or a failure."""

    url: str
    state: Literal["waiting", "receiving", "stalled", "failed"]
    rate_hz: float
    frames: int
    rejected: int
    problem: str | None


class SubjectStatus(msgspec.Struct, kw_only=True):
    """One person, as of the latest `emotion`."""

    subject: str
    tracking: Literal["ok", "lost"]
    label: str | None
    stance: str
    rate_hz: float
    here: bool = True  # from the cue `arrived` to the cue `left`
    problem: str | None = None  # why the label is withheld


class Percentiles(msgspec.Struct, kw_only=True):
    """Milliseconds inside the process, from reading a message to having sent what it caused, over the last second."""

    p50: float
    p95: float
    p99: float


class Status(Output, tag="status", kw_only=True):
    """Sent every second. Counts run from the start of the process."""

    run_id: str
    uptime_s: float
    sources: list[SourceStatus]
    subjects: list[SubjectStatus]
    rates: dict[str, float]  # per second: "frames", "requests"
    dropped: int  # frames shed under overload
    rejected: int  # malformed or refused frames and requests
    latency_ms: dict[str, Percentiles]  # "frame", "request": present when there were any
    classes: dict[str, tuple[float, float]]  # activation and valence
    speakers: list[str]
    stances: list[str]
    problems: list[str]  # current trouble, each a sentence
    narration: bool | None = None  # null without a scene
    voice: bool = False
    ready: bool = True  # false while sensing is being compiled
