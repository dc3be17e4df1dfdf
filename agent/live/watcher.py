"""Prints what the agent publishes, for the demo without a page."""

from agent.files import printable
from agent.messages.gestures import Gesture
from agent.messages.sensing import Cue, Emotion, Segment, Strategy
from agent.messages.utterances import Performance
from agent.messages.wire import Output
from agent.streams.client import Client


async def watch(endpoint: str) -> None:
    """Print what the agent publishes, with one emotion a second."""
    printed_second = None
    with Client("emotion", "cue", "segment", "strategy", "performance", "gesture", publish=endpoint) as client:
        async for message in client:
            if isinstance(message, Emotion):
                if int(message.t) == printed_second:
                    continue
                printed_second = int(message.t)
            print(f"{message.type:<12}{printable(_describe(message))}", flush=True)


def _describe(message: Output) -> str:
    match message:
        case Emotion():
            chances = ", ".join(f"{name} {chance:.0%}" for name, chance in message.probabilities.items())
            return f"{message.subject} at {message.t:.0f} s: {message.label or 'not sure yet'} ({chances})"
        case Cue():
            return f"{message.subject} at {message.t:.1f} s: {message.name}"
        case Segment():
            span = f"{message.start:.1f}-{message.end:.1f} s{', salient' * message.salient}"
            return f"{message.subject}: {message.channel} pattern {message.pattern}, {span}"
        case Strategy():
            return f"{message.stance} towards {message.subject}. {message.reason}"
        case Performance():
            return f'"{message.text.strip()}" ({message.stance})'
    assert isinstance(message, Gesture)
    form = [part for part in (message.name, message.technique, message.handedness, message.handshape) if part]
    return f'"{message.text}": {", ".join(form) if message.gesture else "speech only"}'
