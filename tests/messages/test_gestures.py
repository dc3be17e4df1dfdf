import json

import msgpack
import pytest

from agent.errors import MessageError
from agent.messages.commands import command_id, decode_command
from agent.messages.gestures import Cancel, Perform, Request, Reset
from agent.messages.wire import pack

FULL = {
    "v": 1,
    "seq": 4,
    "id": 7,
    "text": "a tower",
    "referent": {"idt": {"extents": [1, 9, 1], "parts": [{"profile": "round"}]}, "viewpoint": {"heading": 90}},
    "discourse": {"goal": "position"},
    "evidence": {"role": "matcher", "round": 2, "gesture": True, "last_technique": None},
    "mode": "sample",
    "seed": -3,
    "stroke_at": 1,
    "preview": True,
}


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (FULL, Request),
        ({"type": "request", "referent": {}}, Request),
        ({"type": "perform", "id": "a"}, Perform),
        ({"type": "cancel", "id": 1}, Cancel),
        ({"type": "reset", "subject": "user"}, Reset),
    ],
)
def test_a_command_reads_alike_from_json_and_msgpack_and_survives_recording(message, kind):
    command = decode_command(json.dumps(message).encode())
    assert type(command) is kind
    assert command == decode_command(msgpack.packb(message)) == decode_command(pack(command))


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        ({}, "missing required field `referent`"),
        ({"type": "plan"}, "`type` must be one of request, utterance, perform, cancel, reset"),
        ({"referent": {"shpe": "U"}}, "`referent`.*unknown field `shpe`.*fields are name, shape,"),
        ({"referent": {"shape": "U", "Shape": "L"}}, "unknown field `Shape`"),
        ({"referent": "round2d"}, "`referent`.*fields are name, shape,"),
        ({"referent": {"position": "left"}}, "`referent.position`.*three numbers"),
        ({"referent": {}, "discourse": {"goal": "x"}}, "`discourse.goal`.*construct, description, introduction"),
        ({"referent": {"idt": {"parts": [{"profile": "x"}]}}}, r"`referent.idt.parts\[0\].profile`.*arched"),
        ({"referent": {"position": [float("nan"), 0, 0]}}, r"`referent.position\[0\]`"),
        ({"referent": {}, "stroke_at": -1}, "`stroke_at`"),
        ({"referent": {}, "text": "x" * 5000}, "`text`.*4096"),
        ({"referent": {"idt": {"parts": [{}] * 1000}}}, "limit of 1000 parts"),
    ],
)
def test_a_bad_request_is_refused_by_field_and_keeps_its_id(message, complaint):
    payload = msgpack.packb({"id": "r1", **message})
    with pytest.raises(MessageError, match=complaint):
        decode_command(payload)
    assert command_id(payload) == "r1"


@pytest.mark.parametrize("depth", [17, 20_000])
def test_a_tree_that_is_too_deep_is_refused(depth):
    with pytest.raises(MessageError) as refusal:
        decode_command(b'{"referent":{"idt":' + b'{"parts":[' * depth + b"]}" * depth + b"}}")
    assert refusal.value.code == "too_large"


def test_field_names_and_fixed_values_are_read_in_any_case_and_names_keep_theirs():
    typed = {
        "type": "Request",
        "ID": "R1",
        "Referent": {"name": "Hall", "main_axis": "X", "idt": {"parts": [{"Profile": "u"}]}},
        "discourse": {"goal": "Construct "},
        "evidence": {"Role": "Giver"},
    }
    clean = {
        "id": "R1",
        "referent": {"name": "Hall", "main_axis": "x", "idt": {"parts": [{"profile": "U"}]}},
        "discourse": {"goal": "construct"},
        "evidence": {"Role": "Giver"},
    }
    assert decode_command(msgpack.packb(typed)) == decode_command(json.dumps(clean).encode())


def test_an_empty_string_or_list_is_a_field_left_out():
    typed = {"id": "", "text": "", "speaker": "", "mode": "", "referent": {"name": "", "shape": "box", "position": []}}
    request = decode_command(json.dumps(typed).encode())
    assert (request.id, request.text, request.speaker, request.mode) == (None, "", None, None)
    assert (request.referent.name, request.referent.shape, request.referent.position) == (None, "box", None)
    assert decode_command(b'{"type": "utterance", "text": "", "words": []}').words == []
    with pytest.raises(MessageError, match="`id`"):
        decode_command(b'{"type": "cancel", "id": ""}')


@pytest.mark.parametrize("kind", ["request", "reset", "teach"])
def test_a_whole_number_serves_as_a_name_and_an_id_stays_a_number(kind):
    fields = {"request": {"referent": {}}, "reset": {}, "teach": {"label": "positive", "seconds": 5}}[kind]
    for subject in (7, 7.0):
        command = decode_command(json.dumps({"type": kind, "id": 7, "subject": subject, **fields}).encode())
        assert (command.id, command.subject) == (7, "7")
    for subject in (True, 7.5, float("inf")):
        with pytest.raises(MessageError, match="`subject`"):
            decode_command(msgpack.packb({"type": kind, "subject": subject, **fields}))


def test_null_is_the_default_of_every_optional_field():
    fields = set(Request.__struct_fields__) - {"referent", "v"}
    request = decode_command(msgpack.packb({"referent": {}, **dict.fromkeys(fields)}))
    assert (request.mode != "sample", bool(request.preview)) == (True, False)
