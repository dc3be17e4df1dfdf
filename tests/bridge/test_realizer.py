import socket

import pytest
from lxml import etree

from agent.animation.bml import BmlWriter
from agent.bridge.blocks import SentBlocks
from agent.messages.gestures import Cancelled
from tests.animation.samples import HANDSHAPES, make, say

PATIENCE_S = 60


def test_bml_reaches_a_realizer_that_starts_late_calls_back_and_restarts(start_bridge, free_port):
    port, feedback_port, names = free_port(), free_port(), set()
    bridge = start_bridge(f"bml://127.0.0.1:{port}?feedback=127.0.0.1:{feedback_port}")
    bridge.publish(make(text="too late"))
    bridge.wait_for_log("not connected")
    with socket.create_server(("127.0.0.1", port)) as realizer:
        realizer.settimeout(PATIENCE_S)
        for text in ("a round window", "ein größeres Fenster"):
            link, _ = realizer.accept()
            with link, link.makefile("rb") as lines, socket.create_connection(("127.0.0.1", feedback_port)) as feedback:
                bridge.wait_for_log("sending BML")
                bridge.publish(make(text=text, handshape="ASL-C"))
                bridge.publish(Cancelled(id="g"))
                block, stop = (etree.fromstring(lines.readline()) for _ in range(2))
                feedback.sendall(b'<warningFeedback id="bml1" type="NO_POSE"/>\n')
                bridge.wait_for_log("NO_POSE")
            assert "".join(block.itertext()) == text
            assert block.find(".//*[@slot='HandShape']").get("value") == "ASL5"  # a pose that AsapRealizer ships
            assert stop.get("composition") == "REPLACE"
            names |= {block.get("id"), stop.get("id")}
    assert len(names) == 4


def test_a_realizer_that_never_reads_is_dropped(start_bridge, free_port):
    with socket.create_server(("127.0.0.1", 0)) as realizer:
        bridge = start_bridge(f"bml://127.0.0.1:{realizer.getsockname()[1]}?feedback=127.0.0.1:{free_port()}")
        bridge.wait_for_log("sending BML")
        for _ in range(100):
            bridge.publish(make(text="long " * 40_000))
        bridge.wait_for_log("stopped reading")


def test_an_utterance_is_sent_once_and_one_of_its_gestures_can_be_stopped(start_bridge, free_port):
    with socket.create_server(("127.0.0.1", 0)) as realizer:
        realizer.settimeout(PATIENCE_S)
        port = realizer.getsockname()[1]
        bridge = start_bridge(f"bml://127.0.0.1:{port}?feedback=127.0.0.1:{free_port()}&character=Billie")
        bridge.wait_for_log("sending BML")
        performance = say(gestures=[make(), make(start=2)])
        for message in (say(""), performance, *performance.gestures, Cancelled(id="u.1")):
            bridge.publish(message)
        with realizer.accept()[0] as link, link.makefile("rb") as lines:
            block, [interrupt] = (etree.fromstring(lines.readline()) for _ in range(2))
    assert [etree.QName(element).localname for element in block] == ["speech", "gesture", "gesture"]
    assert block.get("characterId") == "Billie"
    assert interrupt.tag == "{http://www.asap-project.org/bmla}interrupt"
    assert [interrupt.get("target"), interrupt.get("include")] == [block.get("id"), block[2].get("id")]


@pytest.mark.parametrize(("now", "id", "targets"), [(1, "g0", ["b0"]), (1, "g2", ["b2"]), (1, "u", ["b3", "b4"])])
def test_a_cancel_leaves_the_other_blocks_alone(now, id, targets):
    sent = SentBlocks(BmlWriter(HANDSHAPES))
    for i, message in enumerate([make(id="g0"), make(id="g1"), make(id="g2"), say(more=True), say()]):
        sent.add(f"b{i}", message, 0)
    block = etree.fromstring(sent.cancel(id, "stop", now))
    assert (block.get("composition"), [element.get("target") for element in block]) == ("MERGE", targets)
    assert sent.cancel("unknown", "stop", now) is None
