"""Against a real mosquitto."""

import asyncio
import contextlib
import json
import os
import queue
import ssl
import subprocess
import time

import msgpack
import paho.mqtt.client as paho
import pytest
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from agent.errors import UserError
from agent.messages.gestures import Done
from agent.messages.utterances import Speech
from agent.messages.wire import pack
from agent.streams.mqtt import Mirror
from agent.streams.sources import Source
from tests.live.forked import Forked
from tests.live.harness import PATIENCE_S, WINDOW, frames_of, free_port, mosquitto
from tests.sensing.motions import rows_of
from tests.streams.trackers.harness import Keeper, listening, until


@contextlib.contextmanager
def peer(port, ca=None, login=None, protocol=paho.MQTTv311):
    """A client that hears everything but frames and requests, in its `inbox`."""
    client = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=protocol)
    client.inbox, subscribed = queue.Queue(), queue.Queue()
    client.on_message = lambda _, __, message: client.inbox.put(message)
    client.on_subscribe = lambda *_: subscribed.put(True)
    if ca:
        client.tls_set(str(ca))
        client.username_pw_set(*login)
    client.connect("127.0.0.1", port)
    client.subscribe("#")
    client.loop_start()
    subscribed.get(timeout=PATIENCE_S)
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


def hear(client, topic, condition=lambda _: True, decode=msgpack.unpackb):
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        message = client.inbox.get(timeout=PATIENCE_S)
        if message.topic == topic and condition(payload := decode(message.payload)):
            return payload
    raise TimeoutError(f"nothing came on {topic}")


def stream_until_sensed(client, subjects=("user",), prefix="gesture-agent"):
    """A source's subscription is not announced, so this sends until every subject has been answered."""
    left = set(subjects)
    for frames in zip(*(frames_of(rows_of(60), subject) for subject in subjects), strict=True):
        for frame in frames:
            client.publish("lab/room/frames", frame)
        with contextlib.suppress(queue.Empty):
            while left:
                if (message := client.inbox.get(timeout=0.02)).topic == f"{prefix}/emotion":
                    left.discard(msgpack.unpackb(message.payload)["subject"])
        if not left:
            return True
    return False


def test_frames_and_requests_in_outputs_out_through_a_restart_and_then_the_will(program, tmp_path):
    port = free_port()
    url = f"mqtt://127.0.0.1:{port}"
    with Forked("--source", f"{url}/lab/#", "--mqtt", url) as run:
        assert run.until("status", lambda status: status["problems"])  # the broker starts late
        for _ in range(2):
            with mosquitto(program("mosquitto"), tmp_path, port), peer(port) as client:
                hear(client, "gesture-agent/online", lambda presence: presence["online"])
                assert stream_until_sensed(client)
                client.publish("gesture-agent/request", json.dumps(WINDOW))
                assert hear(client, "gesture-agent/gesture")["text"] == "a round window"
                client.publish("gesture-agent/request", json.dumps(WINDOW))  # the first one's reply may have gone by
                assert hear(client, "gesture-agent/reply", decode=json.loads)["id"] == "w"
                client.publish("gesture-agent/request", msgpack.packb({"id": 3}))
                assert hear(client, "gesture-agent/error")["id"] == 3
        with mosquitto(program("mosquitto"), tmp_path, port), peer(port) as client:
            hear(client, "gesture-agent/status")
            run.process.kill()
            hear(client, "gesture-agent/online", lambda presence: not presence["online"])


def test_tls_and_a_password_that_reaches_no_log_or_recording(program, tmp_path):
    port, password, recording = free_port(), "correct-horse-battery", tmp_path / "run.rec"
    certificate, key, passwords = (tmp_path / name for name in ("ca.pem", "key.pem", "passwords"))
    making = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", passwords, "lab", password], check=True)
    settings = f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}"
    url, environment = f"mqtts://lab@127.0.0.1:{port}", os.environ | {"GESTURE_AGENT_MQTT_PASSWORD": password}
    with (
        mosquitto(program("mosquitto"), tmp_path, port, settings),
        peer(port, certificate, ("lab", password)) as client,
        Forked(
            *("--mqtt", f"{url}/site/a?ca={certificate}", "--record", recording),
            *("--source", f"{url}/lab/+/frames?ca={certificate}", "--source", f"{url}/unverified"),
            env=environment,
        ) as run,
    ):
        assert stream_until_sensed(client, prefix="site/a")
        status = run.until("status", lambda status: status["sources"][2]["problem"])
        assert "CERTIFICATE_VERIFY_FAILED" in status["sources"][2]["problem"]
        log = run.stop()
        hear(client, "site/a/online", lambda presence: not presence["online"])
    assert password not in log + str(run.heard) + str(recording.read_bytes())


def test_two_agents_share_the_people_behind_one_broker(program, tmp_path):
    port, people = free_port(), [f"visitor-{n}" for n in range(8)]
    url = f"mqtt://127.0.0.1:{port}"
    options = "--source", f"{url}/lab/#", "--mqtt", url, "--subjects"
    with (
        mosquitto(program("mosquitto"), tmp_path, port),
        Forked(*options, "1/2") as first,
        Forked(*options, "2/2") as second,
        peer(port) as client,
    ):
        assert stream_until_sensed(client, people)
        for run in (first, second):
            run.ask({"type": "marker", "text": "everyone is known"})
            run.until("marker")
        shares = [{subject["subject"] for subject in run.until("status")["subjects"]} for run in (first, second)]
        assert all(shares)
        assert sorted([*shares[0], *shares[1]]) == people
        for name in [*people, None]:
            client.publish("gesture-agent/request", msgpack.packb(WINDOW | {"subject": name}), qos=1)
        replies = [hear(client, "gesture-agent/reply")["subject"] for _ in range(len(people) + 1)]
        assert set(replies) >= set(people)
        hear(client, "gesture-agent/status"), hear(client, "gesture-agent/status")
        for run in (first, second):
            run.ask({"type": "reset"})
            run.until("reset")
        assert sum(message["type"] == "gesture" for message in first.heard + second.heard) == len(people) + 1
        first.stop()
        hear(client, "gesture-agent/online/1/2", lambda presence: not presence["online"])
        with peer(port) as newcomer:
            assert hear(newcomer, "gesture-agent/online/2/2")["online"]


@contextlib.asynccontextmanager
async def mirroring(url, answer=lambda payload: Done(id=len(payload))):
    mirror = Mirror(url, "run", lambda payload, respond: respond(answer(payload)))
    task = asyncio.create_task(mirror.run())
    try:
        yield mirror
    finally:
        task.cancel()
        await asyncio.wait([task])


async def test_a_reply_goes_to_the_response_topic_too_with_its_correlation_data(program, tmp_path):
    port, asking = free_port(), Properties(PacketTypes.PUBLISH)
    asking.CorrelationData = b"\0\xff"
    with mosquitto(program("mosquitto"), tmp_path, port), peer(port, protocol=paho.MQTTv5) as client:
        async with mirroring(f"mqtt://127.0.0.1:{port}"):
            await asyncio.to_thread(hear, client, "gesture-agent/online")
            for asking.ResponseTopic in ("gesture-agent/request", "mine/1"):
                client.publish("gesture-agent/request", "{}", properties=asking)
            await until(lambda: any(message.topic == "mine/1" for message in list(client.inbox.queue)))
    heard = list(client.inbox.queue)
    assert sorted(message.topic.split("/")[1] for message in heard[:5]) == ["1", "reply", "reply", "request", "request"]
    assert (json.loads(heard[4].payload)["id"], heard[4].properties.CorrelationData) == (2, b"\0\xff")


@pytest.mark.parametrize("limits", ["retain_available false", "max_qos 0", "retain_available false\nmax_qos 0"])
async def test_a_broker_with_no_retention_or_no_qos_is_served_and_sends_the_will(limits, program, tmp_path):
    port = free_port()
    with mosquitto(program("mosquitto"), tmp_path, port, f"allow_anonymous true\n{limits}"), peer(port) as client:
        async with mirroring(f"mqtt://127.0.0.1:{port}") as mirror:
            assert (await asyncio.to_thread(hear, client, "gesture-agent/online"))["online"]
            client.publish("gesture-agent/request", b"\x80")
            assert (await asyncio.to_thread(hear, client, "gesture-agent/reply"))["id"] == 1
            assert mirror.problem is None
        assert not hear(client, "gesture-agent/online")["online"]


async def test_past_the_brokers_packet_size_sound_is_cut_and_the_rest_is_named(program, tmp_path):
    port, samples = free_port(), bytes(range(250)) * 200
    sound, large = Speech(id="u", start=1, rate_hz=10_000, samples=samples), Done(id="x" * 9000)
    with mosquitto(program("mosquitto"), tmp_path, port, "allow_anonymous true\nmax_packet_size 8192"), peer(port) as c:
        async with mirroring(
            f"mqtt://127.0.0.1:{port}", lambda _: Speech(id=7, start=0, rate_hz=1, samples=samples)
        ) as mirror:
            await asyncio.to_thread(hear, c, "gesture-agent/online")
            for output in (large, sound):
                mirror.publish(output, pack(output))
            heard = b""
            while len(heard) < len(samples):
                piece = await asyncio.to_thread(hear, c, "gesture-agent/speech")
                assert piece["start"] == pytest.approx(1 + len(heard) / 20_000)
                heard += piece["samples"]
            assert heard == samples
            assert "limit of 8192 bytes" in mirror.problem
            c.publish("gesture-agent/request", b"\x80")
            reply = await asyncio.to_thread(hear, c, "gesture-agent/reply")
            assert (reply["id"], reply["code"]) == (7, "too_large")


async def test_a_ca_made_by_mosquittos_recipe_is_trusted_where_python_is_strict(program, tmp_path, monkeypatch):
    def strict_as_in_python_3_13(**options):
        context = usual(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    usual, port = ssl.create_default_context, free_port()
    monkeypatch.setattr(ssl, "create_default_context", strict_as_in_python_3_13)
    for step in (
        "req -new -x509 -days 2 -extensions v3_ca -nodes -subj /CN=lab -keyout ca.key -out ca.crt",
        "req -new -nodes -subj /CN=localhost -keyout server.key -out server.csr",
        "x509 -req -in server.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 2 -out server.crt",
    ):
        subprocess.run([program("openssl"), *step.split()], cwd=tmp_path, check=True, capture_output=True)
    secure = (
        f"listener {(tls_port := free_port())} 127.0.0.1\ncertfile {tmp_path}/server.crt\nkeyfile {tmp_path}/server.key"
    )
    with mosquitto(program("mosquitto"), tmp_path, port, f"allow_anonymous true\n{secure}"), peer(port) as client:
        async with mirroring(f"mqtts://localhost:{tls_port}?ca={tmp_path}/ca.crt"):
            assert (await asyncio.to_thread(hear, client, "gesture-agent/online"))["online"]


@pytest.mark.parametrize("refusal", [b"\x20\x02\x00\x01", b""], ids=["says so", "hangs up"])
async def test_a_broker_that_speaks_only_3_1_1_is_served(refusal, program, tmp_path):
    port, old_port = free_port(), free_port()

    async def pipe(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(4096):
                writer.write(data)

    async def old_broker(reader, writer):
        connect = await reader.read(4096)
        if b"MQTT\x04" not in connect:
            writer.write(refusal)
            return writer.close()
        answers, real = await asyncio.open_connection("127.0.0.1", port)
        real.write(connect)
        await asyncio.gather(pipe(reader, real), pipe(answers, writer))

    with mosquitto(program("mosquitto"), tmp_path, port), peer(port) as client:
        async with (
            await asyncio.start_server(old_broker, "127.0.0.1", old_port),
            mirroring(f"mqtt://127.0.0.1:{old_port}") as mirror,
        ):
            await asyncio.to_thread(hear, client, "gesture-agent/online")
            client.publish("gesture-agent/request", b"\x80")
            assert (await asyncio.to_thread(hear, client, "gesture-agent/reply"))["id"] == 1
            assert mirror.problem is None


async def test_over_websockets_nameless_senders_are_two_people_and_a_late_broker_is_no_problem(program, tmp_path):
    port, web_port, frames = free_port(), free_port(), list(frames_of(rows_of(2), "user"))
    settings = f"allow_anonymous true\nlistener {web_port} 127.0.0.1\nprotocol websockets\nsocket_domain ipv4"
    async with listening(f"mqtt+ws://127.0.0.1:{web_port}/lab/#?path=/any") as sink:
        await until(lambda: sink.rejected)
        with mosquitto(program("mosquitto"), tmp_path, port, settings), peer(port) as client:
            await until(lambda: not sink.rejected)
            for frame in frames:
                client.publish("lab/left", frame), client.publish("lab/right", frame)
            await until(lambda: len(sink.motions) == 2 * len(frames))
    assert sink.subjects == ["user", "user-2"]
    assert len(sink.rows("user-2")) == len(frames)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("mqtt://127.0.0.1:1/a#/b", "whole levels"),
        ("mqtt://u:secret@127.0.0.1:1", "GESTURE_AGENT_MQTT_PASSWORD"),
        ("mqtt://127.0.0.1:1?path=/mqtt", "no setting `path`"),
        ("ws://127.0.0.1:1/mqtt", r"mqtt\+ws://"),
    ],
)
async def test_a_wrong_url_is_refused_with_its_cause(url, words):
    with pytest.raises(UserError, match=words):
        await Source.parse(url).listen(Keeper())


async def test_a_retained_frame_is_stale(program, tmp_path):
    port, [frame, *_] = free_port(), frames_of(rows_of(1), "live")
    with mosquitto(program("mosquitto"), tmp_path, port), peer(port) as client:
        client.publish("gesture-agent/frame", frames_of(rows_of(1), "stale")[0], qos=1, retain=True).wait_for_publish()
        async with listening(f"mqtt://127.0.0.1:{port}") as sink:
            await until(lambda: client.publish("gesture-agent/frame", frame) and sink.motions)
    assert sink.subjects == ["live"]
