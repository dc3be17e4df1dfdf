"""`frame` messages from a ZeroMQ publisher, and into one."""

import asyncio
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import count

import numpy as np
import zmq

from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.frame import Frame
from agent.messages.wire import pack
from agent.motion.frames import decode_frame, to_frames
from agent.motion.skeleton import DEFAULT_SUBJECT, TIME, Motion
from agent.streams.sources import Sink, Source
from agent.streams.zeromq import MAX_UNREAD, Socket, open_socket, read_forever, send

LONGEST_PAUSE_S = 60.0  # a longer one in a file is played as this long
MAX_LAG_S = 1.0  # a subject whose clock falls further behind the others' has been away
MAX_JUMP_S = 86_400.0  # a longer step is a clock that was set, and no pause
LOOP_GAP_S = 0.5


def deliver(payload: bytes, sink: Sink, sender: Hashable = None) -> None:
    """Hands the sink one `frame`. Senders who give no name are told apart by `sender`."""
    sink.packet(payload)
    try:
        motion = decode_frame(payload)
    except MessageError as error:
        sink.reject(str(error))
    else:
        sink.frame(motion, sender if motion.subject == DEFAULT_SUBJECT else None)


async def listen(source: Source, sink: Sink) -> None:
    source.allow()
    socket = open_socket(zmq.SUB, f"{source.url.scheme}://{source.url.netloc}{source.url.path}", bind=source.bind)
    socket.rcvhwm = MAX_UNREAD
    socket.subscribe(b"")
    await read_forever(socket, lambda _, payload: deliver(payload, sink), sink.shed)


def in_order(blocks: Sequence[Motion], loop: bool = False) -> Iterator[Frame]:
    """A file's frames, as `files.read_blocks` gives them. On a loop, the times keep rising."""
    times: dict[str, list[Array]] = defaultdict(list)
    for block in blocks:
        times[block.subject].append(block.rows[:, TIME])
    longest_s = max(float(np.ptp(np.concatenate(parts))) for parts in times.values())
    for turn in count() if loop else (0,):
        for block in blocks:
            for frame in to_frames(block):
                frame.t += turn * (longest_s + LOOP_GAP_S)
                yield frame


def schedule(frames: Iterable[Frame]) -> Iterator[tuple[float, Frame]]:
    """Each frame, with the seconds after the first at which it is due. Every subject has a clock, which may jump."""
    last: dict[object, tuple[float, float]] = {}  # each subject's last `t`, and its place on the file's timeline
    latest = 0.0  # place on that timeline
    skipped_s = 0.0  # of long pauses
    for frame in frames:
        t, place = last.get(frame.subject, (frame.t, latest))
        if 0 < frame.t - t < MAX_JUMP_S:
            place += frame.t - t
        if place < latest - MAX_LAG_S:
            place = latest
        skipped_s += max(place - latest - LONGEST_PAUSE_S, 0)
        latest = max(latest, place)
        last[frame.subject] = frame.t, place
        yield place - skipped_s, frame


async def play(frames: Iterable[Frame], socket: Socket) -> None:
    """Publish in real time."""
    now = asyncio.get_running_loop().time
    start = now()
    for due_s, frame in schedule(frames):
        await asyncio.sleep(start + due_s - now())
        send(socket, [b"frame"], pack(frame))
