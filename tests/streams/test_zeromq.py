import asyncio
import time

import zmq

from agent.streams.zeromq import Inbox, bound_endpoint, open_socket
from tests.streams.trackers.harness import until


async def test_a_request_that_comes_just_before_a_late_reply_is_still_read():
    heard = []
    router = open_socket(zmq.ROUTER, "tcp://127.0.0.1:*", bind=True)
    inbox = Inbox(router, lambda envelope, payload: heard.append((envelope, payload)))
    with open_socket(zmq.DEALER, bound_endpoint(router)) as client:
        task = asyncio.create_task(inbox.run())
        client.send(b"first")
        await until(lambda: heard)
        client.send(b"second")
        time.sleep(0.1)  # the loop is busy with the first while the second arrives
        inbox.reply(heard[0][0], b"late")
        await until(lambda: len(heard) == 2, seconds=5)
        assert (heard[1][1], client.recv()) == (b"second", b"late")
        task.cancel()
        await asyncio.wait([task])
