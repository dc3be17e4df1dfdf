import asyncio
import threading
import time

import msgpack
import numpy as np
import pytest
import zmq

from agent.errors import MessageError, UserError
from agent.messages.sensing import Strategy
from agent.messages.wire import pack
from agent.streams.client import Client
from agent.streams.zeromq import open_socket
from tests.live.harness import free_endpoint


def answer(socket, reply, heard):
    *envelope, request = socket.recv_multipart()
    heard.append(msgpack.unpackb(request))
    socket.send_multipart([*envelope, msgpack.packb(reply)])


def test_an_unanswered_request_times_out_and_never_reaches_a_later_agent():
    endpoint, heard = free_endpoint(), []
    with Client(requests=endpoint, timeout_s=1) as client:
        with pytest.raises(TimeoutError, match="gesture-agent run"):
            client.request({"shape": "box"}, id="stale")
        with open_socket(zmq.ROUTER, endpoint, bind=True) as agent:
            assert not agent.poll(300)
            refusal = {"type": "error", "code": "unknown", "message": "no such speaker"}
            threading.Thread(target=answer, args=(agent, refusal, heard)).start()
            with pytest.raises(MessageError, match="no such speaker") as raised:
                client.request({"extents": np.ones(3)}, speaker="nobody", seed=np.int64(3))
    assert raised.value.code == "unknown"
    assert heard == [{"type": "request", "referent": {"extents": [1, 1, 1]}, "speaker": "nobody", "seed": 3}]


async def test_damaged_messages_and_newer_topics_are_passed_over():
    endpoint, strategy = free_endpoint(), Strategy(subject="user", stance="gentle")
    with open_socket(zmq.XPUB, endpoint, bind=True) as agent, Client("strategy", publish=endpoint) as client:
        assert agent.recv() == b"\x01strategy"
        for parts in 2 * [[b"strategy", b"\x81junk"], [b"strategy2", b"\x80"], [b"strategy", pack(strategy)]]:
            agent.send_multipart(parts)
        assert client.receive(10) == strategy
        assert await asyncio.wait_for(anext(aiter(client)), 10) == strategy


def test_a_slow_subscriber_can_skip_to_the_newest_message():
    endpoint = free_endpoint()
    with open_socket(zmq.XPUB, endpoint, bind=True) as agent, Client("strategy", publish=endpoint) as client:
        agent.recv()
        for seq in range(1, 51):
            agent.send_multipart([b"strategy", pack(Strategy(subject="user", stance="gentle", seq=seq))])
        seen = [client.newest(10).seq]
        while seen[-1] < 50:
            time.sleep(0.2)
            seen.append(client.newest(10).seq)
        assert (len(seen) < 10, client.newest(0)) == (True, None)


def test_a_mistyped_topic_is_refused():
    with pytest.raises(UserError, match="emotion"):
        Client("emotions")
