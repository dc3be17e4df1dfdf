import asyncio

from agent.config import Settings
from agent.live.journal import Journal
from agent.live.notices import Notices
from agent.live.turns import LONG_TEXT, Turns
from agent.messages.control import Marker
from agent.messages.utterances import Utterance


async def test_a_command_that_waited_is_published_before_anything_else_is_handled():
    journal, published = Journal(Settings(), None, Notices()), []
    turns = Turns(journal)
    for command in (Utterance(text="Go on. " * LONG_TEXT), Marker(text="waited")):
        turns.obey(command, lambda outcome: published.extend(outcome.published))
    task = asyncio.create_task(turns.run())
    while not any(message.type == "marker" and message.text == "waited" for message in published):
        published += journal.handle(Marker(text="between")).published
        await asyncio.sleep(0)
    task.cancel()
    numbers = [message.seq for message in published if message.type == "marker"]
    assert len(numbers) > 2
    assert numbers == sorted(numbers)
