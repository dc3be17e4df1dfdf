"""Published messages with their times, and the frames that an animator makes of them, for writing to a file."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from agent.animation.animator import TOPICS, Animator, Frames
from agent.animation.poses import FPS
from agent.animation.strokes import hands_in_use, read_timing
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance
from agent.messages.wire import Output

BLOCK_FRAMES = 600

Timeline = Iterable[tuple[float, Output]]  # each message with the second at which it is received, in order


def one_after_another(messages: Iterable[Gesture | Performance]) -> Timeline:
    """Starts each message once the one before it has been said and its hands relax, so that they flow together."""
    frame = 0
    for message in messages:
        yield frame / FPS, message
        frame += round(busy_s(message) * FPS)


def busy_s(message: Output) -> float:
    """Returns the seconds until a message has been said and its hands relax."""
    if not isinstance(message, Gesture | Performance):
        return 0.0
    gestures = message.gestures if isinstance(message, Performance) else [message]
    said = [message.duration, *(move.end for move in message.head)] if isinstance(message, Performance) else []
    return max([0.0, *said, *(read_timing(gesture).relax for gesture in gestures if hands_in_use(gesture))])


def animate(animator: Animator, timeline: Timeline, seconds: float | None = None) -> Iterator[Frames]:
    """Blocks of frames from time 0, for `seconds`, or else until the last message is over and the hands are down."""
    done = 0
    for time, message in timeline:
        if message.type in TOPICS and (seconds is None or time < seconds):
            due = math.ceil(round(time * FPS, 6))
            yield from _blocks(animator, done, due)
            animator.follow(message, time)
            done = due
    end = animator.end if seconds is None else seconds
    yield from _blocks(animator, done, max(math.ceil(end * FPS), done) + 1)


def _blocks(animator: Animator, start: int, stop: int) -> Iterator[Frames]:
    for first in range(start, stop, BLOCK_FRAMES):
        yield animator.frames(np.arange(first, min(first + BLOCK_FRAMES, stop)) / FPS)
