"""The Pipecat example's own pipeline, with the real agent and its voice. The visitor and the model are scripted."""

import asyncio
import json

import pytest
from aiohttp import web

from agent import AsyncClient
from tests.live.harness import PATIENCE_S, Running, frames_of
from tests.motion.takes import performer

ANSWERS = ["Go past the round window and turn left. " + "Then walk on through the next hall. " * 9, "On your right."]


@pytest.fixture
def run(voice):
    pytest.importorskip("pipecat")
    with Running("--voice") as running:
        yield running


@pytest.fixture
async def model(free_port, monkeypatch):
    """A server with OpenAI's chat API that streams the answers, cut inside their words. Gives its URL and requests."""
    asked = []

    async def answer(request):
        asked.append((await request.json())["messages"])
        text, response = ANSWERS[len(asked) - 1], web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for first in range(0, len(text), 5):
            chunk = {"choices": [{"index": 0, "delta": {"content": text[first : first + 5]}}]}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
        await response.write(b"data: [DONE]\n\n")
        return response

    monkeypatch.setenv("no_proxy", "*")
    application, port = web.Application(), free_port()
    application.router.add_post("/chat/completions", answer)
    runner = web.AppRunner(application)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    yield f"http://127.0.0.1:{port}", asked
    await runner.cleanup()


async def test_it_listens_thinks_answers_is_interrupted_and_knows_what_was_heard(run, model):
    from pipecat.frames import frames
    from pipecat.processors.frame_processor import FrameProcessor

    from examples.pipecat_guide import TOPICS, converse

    class Visitor(FrameProcessor):
        started = asyncio.Event()

        async def process_frame(self, frame, direction):
            await super().process_frame(frame, direction)
            await self.push_frame(frame, direction)
            if isinstance(frame, frames.StartFrame):
                self.started.set()

        async def say(self, text):
            await self.push_frame(frames.TranscriptionFrame(text, "visitor", "", finalized=True))

    class NotingClient(AsyncClient):
        has_cue = asyncio.Event()  # the example's own subscriber may get it later than the test's

        async def __aiter__(self):
            async for message in super().__aiter__():
                yield message
                if message.type == "cue":
                    self.has_cue.set()

    def until(*what):
        return asyncio.to_thread(run.until, *what)

    (url, asked), visitor = model, Visitor()
    async with (
        asyncio.timeout(3 * PATIENCE_S),
        NotingClient(*TOPICS, publish=run.publish, requests=run.requests, timeout_s=PATIENCE_S) as agent,
    ):
        conversation = asyncio.create_task(converse(agent, [visitor], url, "scripted"))
        await visitor.started.wait()
        await until("status", lambda status: status["ready"])
        run.send(frames_of(performer(60).rows()))
        await agent.has_cue.wait()
        await visitor.say("Where is the exit?")
        first = await until("performance", lambda performance: performance["words"])
        await asyncio.sleep(first["words"][1]["end"] + 0.2)
        await visitor.say("Sorry, I meant the lift.")
        stopped, whole = await until("finished"), await until("finished")
        await visitor.push_frame(frames.CancelWorkerFrame())
        await conversation

    assert (stopped["interrupted"], stopped["heard"][:7], whole["heard"]) == (True, "Go past", ANSWERS[1])
    assert asked[0][1]["content"].startswith("Where is the exit? (Camera: arrived")
    assert asked[1][2] == {"role": "assistant", "content": stopped["heard"]}
    assert ANSWERS[0].startswith(stopped["heard"] + " ")
    states = [message["state"] for message in run.heard if message["type"] == "attend"]
    assert states[:3] == ["listening", "thinking", "listening"]
    assert any(message["type"] == "speech" for message in run.heard)
