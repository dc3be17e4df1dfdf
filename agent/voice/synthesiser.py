"""The agent's handle on the voice's process."""

import asyncio
import multiprocessing
from collections.abc import Callable
from ctypes import c_long

from agent.errors import UserError
from agent.messages.voicing import Phrase, Sound
from agent.voice.synthesis import DEFAULT_VOICE, HEARTBEAT_S, check_installed, serve

FROZEN_S = 2.0  # a process that shows no sign of life for this long is replaced
LOADING_S = 60.0  # a new process may take this long to show its first


class Synthesiser:
    """Starts, watches and talks to the voice's process. `report` is told when that has to be replaced."""

    def __init__(self, name: str | None, report: Callable[[str], None]) -> None:
        check_installed()
        self._name = name or DEFAULT_VOICE
        self._report = report
        self._start()

    async def load(self) -> int:
        """Waits for the voice to be loaded, which may be a download, and gives its sample rate."""
        try:
            return (await asyncio.to_thread(self._exchange, Phrase(0, ["Hello."], ["Hello."]))).rate_hz
        except (EOFError, OSError):
            raise UserError("the voice's process stopped while it loaded the voice") from None

    async def speak(self, phrase: Phrase) -> Sound:
        """Call it for one phrase at a time. If the process stops, the next one has a second try."""
        for _ in range(2):
            process = self._process
            try:
                return await asyncio.to_thread(self._exchange, phrase)
            except (EOFError, OSError):
                if process is self._process:
                    self._restart("stopped")
        raise UserError("the voice's process stopped twice over one text, which is not spoken")

    async def watch(self) -> None:
        """Replaces a process that has died or frozen. Time is counted in polls, as the agent too may be held up."""
        heartbeats, silent_s = 0, 0.0
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            silent_s = silent_s + HEARTBEAT_S if self._heartbeats.value == heartbeats else 0.0
            heartbeats = self._heartbeats.value
            if not self._process.is_alive():
                self._restart("stopped")
            elif silent_s >= (FROZEN_S if heartbeats else LOADING_S):
                self._restart("froze")
                silent_s = 0.0

    def close(self) -> None:
        """Kills the process, without waiting for a phrase to be finished."""
        self._process.kill()
        self._process.join()

    def _restart(self, what_happened: str) -> None:
        self._report(f"the voice's process {what_happened}, and is started again")
        self.close()
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._heartbeats = context.RawValue(c_long)
        self._process = context.Process(target=serve, args=(self._name, theirs, self._heartbeats), daemon=True)
        with theirs:
            self._process.start()

    def _exchange(self, phrase: Phrase) -> Sound:
        pipe = self._pipe
        pipe.send(phrase)
        reply: Sound | str = pipe.recv()
        if isinstance(reply, str):
            raise UserError(reply)
        return reply
