import asyncio
import threading

import msgpack
import numpy as np
import pytest
import zmq

from agent.errors import MessageError, UserError
from agent.messages.sensing import Strategy
from agent.messages.wire import pack
from agent.streams.client import AsyncClient, Client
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
    endpoint = "inproc://newest"  # where a message has arrived once it is sent
    with open_socket(zmq.XPUB, endpoint, bind=True) as agent, Client("strategy", publish=endpoint) as client:
        agent.recv()
        for seq in range(1, 51):
            agent.send_multipart([b"strategy", pack(Strategy(subject="user", stance="gentle", seq=seq))])
        assert (client.newest(10).seq, client.newest(0)) == (50, None)


def test_a_mistyped_topic_is_refused():
    with pytest.raises(UserError, match="emotion"):
        Client("emotions")


def cancelled(id):
    return msgpack.packb({"type": "cancel", "id": id})


async def heard_by(agent):
    while not agent.poll(0):
        await asyncio.sleep(0.005)
    *envelope, request = agent.recv_multipart()
    return envelope, msgpack.unpackb(request)


async def test_calls_made_at_once_arrive_in_order_and_each_gets_its_own_reply():
    endpoint = free_endpoint()
    async with AsyncClient(requests=endpoint, timeout_s=30) as client:
        calls = [asyncio.create_task(client.cancel(f"u{number}")) for number in range(20)]
        await asyncio.sleep(0.05)  # the agent starts later
        with open_socket(zmq.ROUTER, endpoint, bind=True) as agent:
            heard = [await heard_by(agent) for _ in calls]
            for envelope, command in reversed(heard):
                agent.send_multipart([*envelope, cancelled(command["id"])])
            replies = await asyncio.gather(*calls)
    ids = [f"u{number}" for number in range(20)]
    assert ([command["id"] for _, command in heard], [reply.id for reply in replies]) == (ids, ids)


async def test_a_call_whose_task_is_cancelled_is_withdrawn_or_has_its_reply_dropped():
    endpoint = free_endpoint()
    async with AsyncClient(requests=endpoint, timeout_s=30) as client:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.cancel("never sent"), 0.05)
        with open_socket(zmq.ROUTER, endpoint, bind=True) as agent:
            abandoned = asyncio.create_task(client.cancel("abandoned"))
            first_envelope, first = await heard_by(agent)
            abandoned.cancel()
            wanted = asyncio.create_task(client.cancel("wanted"))
            second_envelope, _ = await heard_by(agent)
            agent.send_multipart([*first_envelope, cancelled("abandoned")])
            agent.send_multipart([*second_envelope, cancelled("wanted")])
            assert (first["id"], (await wanted).id) == ("abandoned", "wanted")


async def test_other_tasks_run_between_the_messages_of_a_flood():
    endpoint, turns = "inproc://flood", []

    async def count_turns():
        while True:
            turns.append(None)
            await asyncio.sleep(0)

    with open_socket(zmq.XPUB, endpoint, bind=True) as agent:
        async with AsyncClient("strategy", publish=endpoint) as client:
            agent.recv()
            for seq in range(1, 201):
                agent.send_multipart([b"strategy", pack(Strategy(subject="user", stance="gentle", seq=seq))])
            counter = asyncio.create_task(count_turns())
            assert (await client.newest(10)).seq == 200
            counter.cancel()
    assert len(turns) >= 100


@pytest.mark.parametrize("kind", [Client, AsyncClient])
async def test_closing_ends_a_loop_over_the_messages(kind):
    client = kind("strategy", publish=free_endpoint())

    async def listen():
        return [message async for message in client]

    listening = asyncio.create_task(listen())
    await asyncio.sleep(0.02)
    await (client.close() or asyncio.sleep(0))
    assert await listening == []


async def test_closing_ends_a_call_that_waits():
    client = AsyncClient(requests=free_endpoint(), timeout_s=30)
    waiting = asyncio.create_task(client.say("Hello."))
    await asyncio.sleep(0.02)
    await client.close()
    with pytest.raises(UserError, match="closed"):
        await waiting


def test_a_name_that_cannot_be_encoded_is_a_users_error():
    with Client(requests=free_endpoint()) as client, pytest.raises(MessageError, match="cannot be sent"):
        client.marker("\ud83d")
