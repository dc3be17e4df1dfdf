"""With `--voice`: has the synthesiser say the phrases that the floor asks for, and plays what is published."""

import asyncio
import contextlib
from collections.abc import Sequence

from agent.errors import UserError
from agent.live.notices import Notices
from agent.live.recorded import RecordedSession
from agent.messages.gestures import Cancelled
from agent.messages.utterances import Speech
from agent.messages.voicing import Phrase, Sound
from agent.messages.wire import Id, Output
from agent.voice.loudspeaker import Loudspeaker
from agent.voice.synthesiser import Synthesiser


class Voice:
    """Hands each phrase's sound to the session. If it `plays`, this computer's loudspeaker gets the speech too."""

    def __init__(self, synthesiser: Synthesiser, plays: bool, recorded: RecordedSession, notices: Notices) -> None:
        self.loaded = asyncio.Event()
        self._synthesiser = synthesiser
        self._plays = plays
        self._recorded = recorded
        self._floor = recorded.session.floor
        self._notices = notices
        self._has_work = asyncio.Event()
        self._loudspeaker: Loudspeaker | None = None
        self._playing: Id | None = None  # whose sound the loudspeaker was given last

    async def run(self) -> None:
        with contextlib.closing(self._synthesiser), contextlib.ExitStack() as stack:
            rate_hz = await self._synthesiser.load()
            if self._plays:
                try:
                    self._loudspeaker = stack.enter_context(contextlib.closing(Loudspeaker(rate_hz)))
                except UserError as error:
                    self._notices.add(str(error))
            self.loaded.set()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._synthesiser.watch())
                while await self._has_work.wait():
                    while phrase := self._floor.next_phrase():
                        self._recorded.handle(await self._say(phrase, rate_hz))
                    self._has_work.clear()

    def follow(self, published: Sequence[Output]) -> None:
        """Looks for new work after an entry of the session, and plays or stops the speech that it published."""
        if self._floor.next_phrase():
            self._has_work.set()
        if not self._loudspeaker:
            return
        for message in published:
            if isinstance(message, Speech):
                self._playing = message.id
                self._loudspeaker.play(message)
            elif isinstance(message, Cancelled) and message.id == self._playing:
                self._loudspeaker.stop()

    async def _say(self, phrase: Phrase, rate_hz: int) -> Sound:
        """The sound is empty if the voice failed."""
        try:
            return await self._synthesiser.speak(phrase)
        except UserError as error:
            self._notices.add(str(error))
            return Sound(phrase.number, rate_hz)
