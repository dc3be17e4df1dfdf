"""The agent's handle on the voice's process."""

import asyncio
import importlib.util
import multiprocessing
from functools import cached_property

from agent.errors import UserError
from agent.voice.spelling import Phrase
from agent.voice.synthesis import DEFAULT_VOICE, Spoken, serve

_GREETING = Phrase(["Hello."], ["Hello."])


class Synthesiser:
    """Its process loads the voice while the agent starts. A process that dies is replaced."""

    def __init__(self, name: str | None) -> None:
        if not all(map(importlib.util.find_spec, ("piper", "onnx", "huggingface_hub", "sounddevice"))):
            raise UserError('--voice needs the extra `voice`: in the clone, run pip install ".[voice]"')
        self._name = name or DEFAULT_VOICE
        self._start()

    @cached_property
    def rate_hz(self) -> int:
        """The first asking waits for the voice to be loaded, which may be a download."""
        try:
            return self._exchange(_GREETING).rate_hz
        except (EOFError, OSError):
            raise UserError("the voice's process stopped while it loaded the voice") from None

    async def speak(self, phrase: Phrase) -> Spoken:
        """One at a time."""
        try:
            return await asyncio.to_thread(self._exchange, phrase)
        except (EOFError, OSError):
            self.close()
            self._start()
            raise UserError("the voice's process stopped, and is started again") from None

    def close(self) -> None:
        """Without waiting for a phrase to be finished."""
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(self._name, theirs), daemon=True)
        with theirs:
            self._process.start()

    def _exchange(self, phrase: Phrase) -> Spoken:
        self._pipe.send(phrase)
        reply: Spoken | str = self._pipe.recv()
        if isinstance(reply, str):
            raise UserError(reply)
        return reply
