"""The BML blocks that a realizer has been sent, so that a `cancel` can stop just what it names."""

from collections import deque
from typing import NamedTuple

from agent.animation.bml import BmlWriter, gesture_id
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance
from agent.messages.wire import Id

REMEMBERED_BLOCKS = 1024
SLOWEST_LETTER_S, SLACK_S = 0.15, 3.0  # the realizer's own voice sets the pace, so a block's end is only estimated


class _Block(NamedTuple):
    name: str
    id: Id | None
    gestures: dict[Id | None, str]  # their behaviours' ids
    over_by: float


class SentBlocks:
    def __init__(self, writer: BmlWriter) -> None:
        self._writer = writer
        self._blocks: deque[_Block] = deque(maxlen=REMEMBERED_BLOCKS)

    def add(self, name: str, message: Gesture | Performance, now: float) -> None:
        gestures = message.gestures if isinstance(message, Performance) else [message]
        moving_s = max((gesture.timing.end for gesture in gestures if gesture.timing), default=0)
        start = max(now, self._blocks[-1].over_by - SLACK_S) if self._blocks else now  # blocks are appended
        text = (message.spoken or message.text) if isinstance(message, Performance) else message.text
        over_by = start + max(moving_s, SLOWEST_LETTER_S * len(text or "")) + SLACK_S
        ids = {gesture.id: gesture_id(message, i) for i, gesture in enumerate(gestures)}
        self._blocks.append(_Block(name, message.id, ids, over_by))

    def clear(self) -> None:
        self._blocks.clear()

    def cancel(self, id: Id, name: str, now: float) -> str | None:
        """Returns a block that stops what `id` names, if that was sent. It is plain BML unless others must go on."""
        whole: dict[str, list[str]] = {block.name: [] for block in self._blocks if block.id == id}
        others = [block for block in self._blocks if block.id != id]
        parts = {block.name: [block.gestures[id]] for block in others if id in block.gestures}
        self._blocks = deque(others, REMEMBERED_BLOCKS)
        if whole and all(block.over_by < now for block in others):
            return self._writer.stop_all(name)
        return self._writer.interrupt(name, whole | parts) if whole or parts else None
