"""Sends outputs to the subscribers, and to the MQTT mirror."""

from collections.abc import Callable, Iterable

from agent.messages.sensing import Skeleton
from agent.messages.wire import Numbering, Output, pack
from agent.motion.frames import to_frames
from agent.motion.skeleton import Motion
from agent.streams.zeromq import Socket, send

SKELETON_S = 0.03  # the least time between two `skeleton` messages of one subject


class Publisher:
    """Publishing never blocks: a subscriber that does not read loses messages, as its `seq` shows."""

    def __init__(self, xpub: Socket) -> None:
        self._socket = xpub
        self.mirror: Callable[[Output, bytes], None] | None = None
        self.skeletons_wanted = False
        self._shown: dict[str, float] = {}
        self._numbering = Numbering()

    def publish(self, outputs: Iterable[Output]) -> None:
        for output in outputs:
            packed = pack(output)
            send(self._socket, [output.type.encode()], packed)
            if self.mirror:
                self.mirror(output, packed)

    def show(self, motion: Motion, now: float) -> None:
        if now - self._shown.get(motion.subject, -SKELETON_S) >= SKELETON_S:
            self._shown[motion.subject] = now
            skeleton = Skeleton(frame=next(to_frames(motion.cut(-1))))
            self._numbering.stamp([skeleton])
            send(self._socket, [b"skeleton"], pack(skeleton))

    def follow_subscriptions(self) -> None:
        """Notes whether anyone wants skeletons. The socket reports a topic's first and last subscriber."""
        self._shown.clear()
        while self._socket.poll(0):
            if (change := self._socket.recv())[1:] == b"skeleton":
                self.skeletons_wanted = change[0] == 1
