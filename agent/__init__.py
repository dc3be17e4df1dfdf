"""Early emotion sensing from motion capture, and iconic gestures for a virtual agent.

These names are the embedding API. Each is imported when it is first used, so that commands and clients start fast.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent.animation.export import export as export
    from agent.errors import MessageError as MessageError
    from agent.errors import UserError as UserError
    from agent.messages.gestures import Discourse as Discourse
    from agent.messages.gestures import Gesture as Gesture
    from agent.messages.gestures import Referent as Referent
    from agent.messages.gestures import Request as Request
    from agent.messages.sensing import Cue as Cue
    from agent.messages.sensing import Emotion as Emotion
    from agent.messages.sensing import Segment as Segment
    from agent.messages.sensing import Strategy as Strategy
    from agent.messages.utterances import Finished as Finished
    from agent.messages.utterances import Performance as Performance
    from agent.messages.utterances import TimedText as TimedText
    from agent.messages.utterances import Utterance as Utterance
    from agent.motion.files.bvh import read_bvh as read_bvh
    from agent.motion.frames import decode_frame as decode_frame
    from agent.planner.planner import Planner as Planner
    from agent.sensor import Sensor as Sensor
    from agent.session import Session as Session
    from agent.streams.client import AsyncClient as AsyncClient
    from agent.streams.client import Client as Client

_EXPORTS = {
    "animation.export": ["export"],
    "errors": ["MessageError", "UserError"],
    "messages.gestures": ["Discourse", "Gesture", "Referent", "Request"],
    "messages.sensing": ["Cue", "Emotion", "Segment", "Strategy"],
    "messages.utterances": ["Finished", "Performance", "TimedText", "Utterance"],
    "motion.files.bvh": ["read_bvh"],
    "motion.frames": ["decode_frame"],
    "planner.planner": ["Planner"],
    "sensor": ["Sensor"],
    "session": ["Session"],
    "streams.client": ["AsyncClient", "Client"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'agent' has no attribute {name!r}")
    return getattr(importlib.import_module(f"agent.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
