"""The agent's handle on the voice's process."""

import asyncio
import importlib.util
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from agent.errors import UserError
from agent.voice.spelling import Phrase
from agent.voice.synthesis import DEFAULT_VOICE, Spoken, follow_parent, speak


class Synthesiser:
    """Building it loads the voice, which may be a download. A process that dies is replaced at the next text."""

    def __init__(self, name: str | None) -> None:
        if not all(map(importlib.util.find_spec, ("piper", "onnx", "huggingface_hub", "sounddevice"))):
            raise UserError('--voice needs the extra `voice`: in the clone, run pip install ".[voice]"')
        self._name = name or DEFAULT_VOICE
        self._pool = _new_pool()
        try:
            self.rate_hz = self._pool.submit(speak, self._name, Phrase(["Hello."], ["Hello."])).result().rate_hz
        except BaseException:
            self.close()
            raise

    async def speak(self, phrase: Phrase) -> Spoken:
        try:
            return await asyncio.wrap_future(self._pool.submit(speak, self._name, phrase))
        except BrokenProcessPool:
            self._pool = _new_pool()
            raise UserError("the voice's process stopped, and is started again") from None
        except Exception as error:  # Piper, espeak and onnxruntime each have their own, and none should stop the agent
            raise UserError(f"the voice could not say a text ({error})") from None

    def close(self) -> None:
        """Without waiting for a long text to be finished."""
        for process in multiprocessing.active_children():
            process.kill()
        self._pool.shutdown(cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), follow_parent)
