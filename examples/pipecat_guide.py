"""A spoken conversation: Pipecat hears the visitor and asks a language model, and the agent says and shows the answer.

pip install "pipecat-ai[local,whisper]"
gesture-agent run --voice --dashboard 8080
python examples/pipecat_guide.py http://localhost:11434/v1 MODEL
"""

import asyncio
import contextlib
import os
import sys
import uuid

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMUserAggregator, LLMUserAggregatorParams
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.workers.runner import WorkerRunner

from agent import AsyncClient, Cue, Emotion, Finished, MessageError, Performance

PROMPT = """You are a museum's guide, and your words are spoken. Answer in one to three short sentences.
A note in parentheses says what the camera saw the visitor do. Take it into account, and do not repeat it."""
TOPICS = ("cue", "emotion", "performance", "finished")


class Observer(FrameProcessor):
    """Goes before the model, and keeps its context true: what the visitor did, and what they heard of each answer."""

    def __init__(self) -> None:
        super().__init__()
        self._cues, self._label, self._heard = [], None, []
        self._silent = asyncio.Event()
        self._silent.set()

    async def follow(self, agent: AsyncClient) -> None:
        async for message in agent:
            match message:
                case Cue(name=name):
                    self._cues.append(name)
                case Emotion(label=label):
                    self._label = label
                case Performance():
                    self._silent.clear()
                case Finished(heard=heard):
                    self._heard += [{"role": "assistant", "content": heard}] if heard else []
                    self._silent.set()

    async def process_frame(self, frame, direction) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMContextFrame):
            with contextlib.suppress(TimeoutError):  # `finished` may still be on its way after an interruption
                await asyncio.wait_for(self._silent.wait(), 1)
            *earlier, question = frame.context.messages
            if seen := [*dict.fromkeys(self._cues), *([f"seems {self._label}"] if self._label else [])]:
                question["content"] += f" (Camera: {', '.join(seen)}.)"
            frame.context.set_messages([*earlier, *self._heard, question])
            self._cues, self._heard = [], []
        await self.push_frame(frame, direction)


class Speaker(FrameProcessor):
    """Goes after the model, in place of a speech synthesiser."""

    def __init__(self, agent: AsyncClient) -> None:
        super().__init__()
        self._agent, self._answer = agent, None

    async def process_frame(self, frame, direction) -> None:
        await super().process_frame(frame, direction)
        match frame:
            case frames.InterruptionFrame() if self._answer:
                answer, self._answer = self._answer, None
                await self._agent.cancel(answer)
            case frames.UserStartedSpeakingFrame():
                await self._agent.attend("listening")
            case frames.LLMFullResponseStartFrame():
                self._answer = uuid.uuid4().hex
                await self._agent.attend("thinking")
            case frames.LLMTextFrame() if self._answer:
                await self._say(frame.text, more=True)
            case frames.LLMFullResponseEndFrame() if self._answer:
                await self._say("", more=False)
                await self._agent.attend("listening")  # which shows once the answer has been said
        await self.push_frame(frame, direction)

    async def _say(self, piece: str, more: bool) -> None:
        try:
            await self._agent.say(piece, id=self._answer, more=more)
        except MessageError as error:
            if error.code != "cancelled":  # that is the rest of an answer which was interrupted
                raise


async def converse(agent: AsyncClient, hearing: list[FrameProcessor], url: str, model: str) -> None:
    """`hearing` turns the visitor's speech into transcriptions."""
    turns = LLMUserAggregator(LLMContext(), params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer()))
    settings = OpenAILLMService.Settings(model=model, system_instruction=PROMPT)
    llm = OpenAILLMService(base_url=url, api_key=os.environ.get("MODEL_API_KEY", "none"), settings=settings)
    observer, runner = Observer(), WorkerRunner()
    pipeline = Pipeline([*hearing, turns, observer, llm, Speaker(agent)])
    await runner.add_workers(PipelineWorker(pipeline, idle_timeout_secs=None))
    following = asyncio.create_task(observer.follow(agent))
    await runner.run()
    following.cancel()


async def main(url: str, model: str) -> None:
    from pipecat.services.whisper.stt import WhisperSTTService
    from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams

    microphone = LocalAudioTransport(LocalAudioTransportParams(audio_in_enabled=True)).input()
    async with AsyncClient(*TOPICS) as agent:
        await converse(agent, [microphone, WhisperSTTService()], url, model)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
