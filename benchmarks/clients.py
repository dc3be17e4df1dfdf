"""How long the clients' calls hold up their caller's event loop, against a real agent."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import suppress
from itertools import cycle, islice

from agent import AsyncClient, Client
from agent.messages.gestures import MAX_TEXT
from benchmarks.timing import Result
from tests.live.harness import Running, free_endpoint

SENTENCE = "Go past the round window and turn left at the tall tower. "
LONGEST = "".join(islice(cycle(SENTENCE), MAX_TEXT))


async def longest_stall(work: Awaitable[object]) -> float:
    """The longest time for which a task that is always ready had to wait while `work` ran."""
    task, longest = asyncio.ensure_future(work), 0.0
    while not task.done():
        before = time.perf_counter()
        await asyncio.sleep(0)
        longest = max(longest, time.perf_counter() - before)
    task.result()
    return longest


async def converse(run: Running, text: str, times: int) -> None:
    async with AsyncClient("performance", "gesture", publish=run.publish, requests=run.requests) as client:
        for _ in range(times):
            await client.say(text)
        await client.newest(1)


async def converse_blocking(run: Running, text: str, times: int) -> None:
    with Client("performance", "gesture", publish=run.publish, requests=run.requests) as client:
        for _ in range(times):
            client.say(text)
            await asyncio.sleep(0)
        client.newest(1)


async def ask_nobody() -> None:
    async with AsyncClient(requests=free_endpoint(), timeout_s=1) as client:
        with suppress(TimeoutError):
            await client.attend("idle")


def measure() -> Iterator[Result]:
    with Running() as run:
        run.until("status", lambda status: status["ready"])
        for what, text, times in (("200 sentences", SENTENCE, 200), ("20 of the longest text", LONGEST, 20)):
            ours, theirs = (asyncio.run(longest_stall(way(run, text, times))) for way in (converse, converse_blocking))
            yield Result(f"The loop's longest stall: {what}, and their backlog", ours, "the blocking client", theirs)
    yield Result("The loop's longest stall: no agent answers", asyncio.run(longest_stall(ask_nobody())), "timeout", 1)
