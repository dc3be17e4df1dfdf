"""Keeps track of takes. A take is one use of a page's camera, video or motion file, and is a new subject."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Iterator
from pathlib import Path, PurePath
from typing import Literal

import msgspec

from agent.dashboard.uploads import read_motion
from agent.messages.frame import Frame
from agent.streams.frame_source import in_order, play
from agent.streams.zeromq import Socket

MAX_FILES_PLAYING = 4
MAX_REMEMBERED = 32  # takes that are over
LAST_FRAME_S = 2.0  # the agent has read all of a take this long after its end
MAX_STEM = 100  # leaves room in a subject's name for a number

State = Literal["playing", "ended", "interrupted", "dismissed", "released"]


class Take(msgspec.Struct, tag="take", kw_only=True):
    """It is sent to every page whenever its state changes."""

    subject: str
    kind: Literal["camera", "video", "file"]
    state: State = "playing"
    warnings: list[str] = []
    ended: float | None = None  # on the monotonic clock


class Takes:
    def __init__(self, sender: Socket, tracked: Container[str], announce: Callable[[Take], None], folder: Path) -> None:
        """`tracked` has the names that the agent knows already. A file lies in `folder` while it is read."""
        self.by_subject: dict[str, Take] = {}
        self._sender, self._tracked, self._announce, self._folder = sender, tracked, announce, folder
        self._names: Counter[str] = Counter()
        self._reading = asyncio.Lock()  # one file at a time
        self._players: dict[str, asyncio.Task[None]] = {}  # by subject; the people of one file share a player

    async def open_file(self, name: str, content: Callable[[], Awaitable[bytes]], replaces: str | None) -> str:
        """Plays a file once, in real time, and gives the subject of its first person."""
        async with self._reading:
            blocks = await asyncio.to_thread(read_motion, PurePath(name), await content(), self._folder)
        if replaces:
            self.stop(replaces, "interrupted")
        while len(set(self._players.values())) >= MAX_FILES_PLAYING:
            self.stop(next(iter(self._players)), "interrupted")
        people, stem = list(dict.fromkeys(block.subject for block in blocks)), PurePath(name).stem
        subjects = {person: self._new_name(f"{stem}: {person}" if len(people) > 1 else stem) for person in people}
        warnings = [warning for block in blocks for warning in block.warnings]
        for block in blocks:
            block.subject = subjects[block.subject]
        player = asyncio.create_task(self._play(in_order(blocks), subjects[people[0]]))
        for subject in subjects.values():
            self._players[subject] = player
            self._add(Take(subject=subject, kind="file", warnings=warnings))
        return subjects[people[0]]

    def capture(self, video: str | None) -> Take:
        """A camera's name is random, so that `run --people` never gives a stranger someone else's corrections."""
        name = PurePath(video).stem if video else f"camera-{secrets.token_hex(3)}"
        take = Take(subject=self._new_name(name), kind="video" if video else "camera")
        self._add(take)
        return take

    def stop(self, subject: str, state: State) -> None:
        """Stops the other people of its file too. Only a dismissal changes a take that is over."""
        player = self._players.get(subject)
        for name in [name for name, other in self._players.items() if other is player] or [subject]:
            self._players.pop(name, None)
            take = self.by_subject.get(name)
            if take and (take.state == "playing" or state == "dismissed"):
                take.state, take.ended = state, take.ended or time.monotonic()
                self._announce(take)
        if player:
            player.cancel()

    def release(self, subject: str) -> bool:
        """Call this when `subject` is tracked. If a take of that name is long over, it gives the name up to them."""
        take = self.by_subject.get(subject)
        if not take or not take.ended or time.monotonic() < take.ended + LAST_FRAME_S:
            return False
        self.by_subject.pop(subject).state = "released"
        self._announce(take)
        return True

    def dismiss_files(self) -> None:
        for take in list(self.by_subject.values()):
            if take.kind != "camera" and take.state != "dismissed":
                self.stop(take.subject, "dismissed")

    async def _play(self, frames: Iterator[Frame], subject: str) -> None:
        await play(frames, self._sender)
        self.stop(subject, "ended")

    def _new_name(self, wanted: str) -> str:
        """Gives a name that was never used, so that no take inherits another's evidence."""
        stem = wanted[:MAX_STEM].strip() or "file"
        while True:
            self._names[stem] += 1
            name = stem if self._names[stem] == 1 else f"{stem} ({self._names[stem]})"
            if name not in self._tracked and name not in self.by_subject:
                return name

    def _add(self, take: Take) -> None:
        over = [subject for subject, other in self.by_subject.items() if other.state != "playing"]
        for subject in over[:-MAX_REMEMBERED]:
            del self.by_subject[subject]
        self.by_subject[take.subject] = take
        self._announce(take)
