import re

import numpy as np
import pybvh
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from numpy.linalg import norm

from agent import Planner
from agent.animation.export import export
from agent.body.avatar import parse_avatar
from agent.messages.gestures import Features, Gesture
from agent.messages.utterances import HeadMove
from tests.animation.samples import AWAY, CENTRE, CIRCLE, LEFT, RADIUS, hand_axes, make, say
from tests.body.characters import character

BML = "{http://www.bml-initiative.org/bml/bml-1.0}"
MURML = "{http://www.techfak.uni-bielefeld.de/ags/soa/murml}"
SPINE = np.array([0, 0.4, 0])


def xml(gesture, format):
    [line] = export([gesture], format)
    assert line.index("\n") == len(line) - 1
    return etree.fromstring(line)


def vector(text):
    assert re.fullmatch(r"(-?\d\.\d+ ?){3}", text)
    return np.array(text.split(), float)


def slot(root, name, side="right"):
    return root.find(f".//*[@slot='{name}'][@scope='{side}_arm']")


def elements(dynamic):
    return [{value.get("type"): value.get("name") for value in element} for element in dynamic]


def control_points(root, side):
    """The points that AsapRealizer's guiding strokes pass through."""
    moves = elements(slot(root, "HandLocation", side))
    points = [vector(moves[0]["start"])]
    for move in moves:
        start, chord = points[-1], vector(move["end"]) - points[-1]
        if "normal" in move:
            bulge = np.cross(chord, vector(move["normal"])) * {"RightC": 1, "LeftC": -1}[move["shape"]]
            points += [start + chord * third + bulge * float(move["extent"]) for third in (1 / 3, 2 / 3)]
        points.append(start + chord)
    return np.array(points) - SPINE


@pytest.mark.parametrize("path", [CIRCLE, CIRCLE[::-1], CIRCLE[:13], CIRCLE[3:9]])
def test_murml_curves_lie_on_the_circle_for_both_arms(path):
    root = xml(make(path, both=True), "murml")
    for side, mirror in (("right", (1, 1, 1)), ("left", (-1, 1, 1))):
        points = control_points(root, side) * mirror
        assert 4 <= len(points) <= 7
        assert norm(points - CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.003)
        assert norm(points[1] - path[: len(path) // 2], axis=1).min() < 0.02  # bulging the right way


def test_murml_keeps_a_squares_corners():
    corners = np.array([(-0.1, 0, 0.3), (-0.3, 0, 0.3), (-0.3, -0.2, 0.3), (-0.1, -0.2, 0.3), (-0.1, 0, 0.3)])
    dense = np.vstack([np.linspace(corners[i], corners[i + 1], 6) for i in range(4)])
    for path in (corners, dense):
        assert control_points(xml(make(path), "murml"), "right") == pytest.approx(corners)


def test_murml_of_a_hold_is_static():
    root = xml(make([(-0.1, 1e-5, 0.3)], LEFT, AWAY, handshape="ASL-C"), "murml")
    assert [child.tag for child in root.find(f"{MURML}murml-description/{MURML}parallel")] == [f"{MURML}static"] * 4
    assert slot(root, "HandShape").get("value") == "ASLc"
    assert vector(slot(root, "HandLocation").get("value")) == pytest.approx((-0.1, 0.4, 0.3))
    assert vector(slot(root, "PalmOrientation").get("value")) == pytest.approx(LEFT)


def test_murml_follows_a_turning_palm():
    palms = (CENTRE - CIRCLE[:13]) / RADIUS
    turns = elements(slot(xml(make(CIRCLE[:13], palms), "murml"), "PalmOrientation"))
    assert [*vector(turns[0]["start"]), *vector(turns[-1]["end"])] == pytest.approx([0, -1, 0, 0, 1, 0])
    assert all(vector(turn["start"]) @ vector(turn["end"]) > 0.5 for turn in turns)


@pytest.fixture(scope="module")
def bml_schema(shared):
    return etree.XMLSchema(file=shared / "formats/bml/bml-1.0.xsd")


@given(st.text() | st.none(), st.text(min_size=1) | st.integers() | st.none(), st.booleans())
def test_bml_is_valid_whatever_the_text_and_id(bml_schema, text, id, gestured):
    root = xml(make(text=text, id=id) if gestured else Gesture(gesture=False, text=text, id=id), "bml")
    etree.strip_elements(root, f"{BML}description")  # the schema has no place for any embedded language
    bml_schema.assertValid(root)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("The tower has a round window, <b>&</b> more.", "a round window"),
        ("The hall has the Windows open", "the Windows"),
        ("something else", "something else"),
    ],
)
def test_bml_ties_the_stroke_to_the_noun_phrase(text, marked):
    root = xml(make(text=text, both=True, referent=Features(name="window")), "bml")
    speech, gesture = root
    assert "".join(speech.itertext()) == text
    assert speech.find(".//*[@id='np0']").tail == marked
    assert [gesture.get(name) for name in ("strokeStart", "strokeEnd", "mode")] == ["s:np0", "s:np1", "BOTH_HANDS"]
    assert gesture.find(f"{BML}description/{MURML}murmlgesture") is not None


def test_the_marks_enclose_a_part_that_is_named_after_its_landmark():
    speech, _ = xml(make(text="It has a round wheel.", referent=Features(name="mill wheel")), "bml")
    assert speech.find(".//*[@id='np0']").tail == "a round wheel"


@pytest.mark.parametrize(("stroke_at", "start"), [(0.35, "0"), (3.5, "2.5")])
def test_bml_without_words_lets_the_realizer_choose_its_preparation(stroke_at, start):
    [gesture] = xml(make(start=stroke_at, duration=0.9), "bml")
    times = {name: time for name, time in gesture.items() if name not in ("id", "lexeme", "mode")}
    assert times == {"start": start, "strokeEnd": "g:strokeStart+0.900"}


def utterance(text="Go <left> & see a round window."):
    head = [
        HeadMove(kind="shake", word=0, start=0, end=1),
        HeadMove(kind="gaze", word=1, start=0.5, end=1.5, direction=(1, 0, 1)),
        HeadMove(kind="tilt", word=None, start=2, end=3),
    ]
    return say(text, [make([(-0.3, 0, 0.3)], start=0.5, duration=0.3, kind="deictic"), make(start=2.5)], head)


def test_an_utterance_is_one_block_with_its_gestures_and_head_moves_on_their_words():
    root = xml(utterance(), "bml")
    speech, point, circle, shake, gaze, _ = root
    marks = {f"s:{sync.get('id')}": sync.tail or "" for sync in speech.iter(f"{BML}sync")}
    assert "".join(speech.itertext()) == "Go <left> & see a round window."
    assert [marks[point.get("strokeStart")], marks[circle.get("strokeStart")]] == ["<left>", "round window."]
    assert marks[point.get("strokeEnd")] == " & see a "
    assert (point.get("lexeme"), shake.get("lexeme"), shake.get("repetition")) == ("DEICTIC", "SHAKE", "2")
    assert (gaze.get("start"), gaze.get("offsetDirection"), gaze.get("offsetAngle")) == ("s:w1", "LEFT", "45")


@given(st.text().filter(str.split), st.text())
def test_an_utterances_block_is_valid_and_refers_only_to_marks_that_it_has(bml_schema, spoken, written):
    performance = utterance(spoken)
    for performance.spoken in (spoken, written):
        root = xml(performance, "bml")
        used = {time for element in root for time in element.values() if time.startswith("s:")}
        assert used <= {f"s:{sync.get('id')}" for sync in root.iter(f"{BML}sync")}
        etree.strip_elements(root, f"{BML}description")
        bml_schema.assertValid(root)


def test_the_pieces_of_a_streamed_utterance_make_one_block():
    pieces = [say("Look, ", more=True), say("a window.", [make(start=1.5)], start=1)]
    [line] = export(pieces, "bml")
    speech, gesture = etree.fromstring(line)
    assert "".join(speech.itertext()) == "Look, a window."
    assert speech.find(f".//*[@id='{gesture.get('strokeStart')[2:]}']").tail == "window."


def test_bml_by_default_is_what_asap_realizer_accepts():
    root = xml(make(text="a window", handshape="ASL-G"), "bml")
    assert root.get("characterId") == ""
    assert slot(root, "HandShape").get("value") == "ASLb"
    assert root.find(f".//{MURML}murmlgesture").get("id") is None
    [line] = export([make(handshape="ASL-G")], "bml", handshapes="murml", character="Billie")
    assert etree.fromstring(line).get("characterId") == "Billie"
    assert slot(etree.fromstring(line), "HandShape").get("value") == "ASLg"


def test_murml_has_each_gesture_of_an_utterance_and_its_changes_of_handshape():
    performance = utterance()
    performance.gestures[1].strokes["right"][-1].handshape = "ASL-S"
    point, circle = map(etree.fromstring, export([performance], "murml"))
    assert point.get("id") != circle.get("id")
    assert elements(slot(circle, "HandShape")) == [{"start": "ASLb", "end": "BSfist"}]


def test_the_bvh_of_an_utterance_has_its_gestures_and_head_moves(tmp_path):
    (tmp_path / "take.bvh").write_text("".join(export([utterance(), utterance()], "bvh")))
    take = pybvh.read_bvh_file(tmp_path / "take.bvh")
    wrist = take.joint_positions()[:, take.joint_names.index("RightHand")] / 100 - (0, 1.43, 0)
    assert wrist[[40, 40 + 228]] == pytest.approx(np.tile((-0.3, 0, 0.3), (2, 1)), abs=0.015)  # 3.8 s apart
    assert norm(wrist[150:210] - CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.02)
    head = take.joint_angles[:28, take.joint_names.index("Head")]
    assert np.ptp(head, axis=0).argmax() == 2  # a shake turns about Y


def test_another_reader_finds_the_gestures_in_the_bvh(tmp_path):
    gestures = [make(), Gesture(gesture=False), make([(-0.2, -0.1, 0.3)], LEFT, both=True)]
    (tmp_path / "take.bvh").write_text("".join(export(gestures, "bvh")))
    take = pybvh.read_bvh_file(tmp_path / "take.bvh")
    places = take.joint_positions().swapaxes(0, 1) / 100 - (0, 1.43, 0)
    points = {name[0].lower() + name[1:]: place for name, place in zip(take.joint_names, places, strict=True)}
    assert take.frame_time == pytest.approx(1 / 60)
    assert norm(points["rightHand"][24:85] - CENTRE, axis=1) == pytest.approx(RADIUS, abs=0.02)
    assert points["leftHand"][160] == pytest.approx((0.2, -0.1, 0.3), abs=0.02)
    assert next(hand_axes(points, "right"))[160] @ LEFT > 0.97
    assert points["rightHand"][24:160, 1].min() > -0.3  # no return to rest between the two
    assert max(points["leftHand"][-1, 1], points["rightHand"][-1, 1]) < -0.25
    assert norm(np.ptp(points["hips"], axis=0)) > 0.005 > norm(np.ptp(points["leftFoot"], axis=0))


@pytest.mark.parametrize("size", [1, 100, 0.01])
def test_an_avatars_bvh_has_its_proportions_in_centimetres_under_the_same_names(tmp_path, size):
    body = parse_avatar(character(size=size, upper=0.22, without=["Ring"])).body
    takes = []
    for options in ({}, {"body": body}):
        (tmp_path / "take.bvh").write_text("".join(export(messages=[make()], format="bvh", **options)))
        takes.append(pybvh.read_bvh_file(tmp_path / "take.bvh"))
    standard, own = takes
    assert own.joint_names == standard.joint_names
    at = dict(zip(own.joint_names, own.joint_positions()[0], strict=True))
    assert norm(at["LeftLowerArm"] - at["LeftUpperArm"]) == pytest.approx(22, abs=0.1)
    assert (at["Head"][1], at["LeftFoot"][1]) == pytest.approx((152, 7), abs=3)


def test_bml_speaks_what_a_voice_should_say_with_its_marks_on_the_same_words():
    performance = Planner().say("<think>No.</think>It costs **$4M**, and `x` is -8. *waves* Go past the round window.")
    root = xml(performance, "bml")
    said = "".join(root[0].itertext())
    assert said.startswith("It costs four million dollars,")
    assert not re.search(r"No\.|\*|waves|\d", said)
    start = root.findall(f"{BML}gesture")[-1].get("strokeStart")
    assert root.find(f".//*[@id='{start[2:]}']").tail.split()[0] in ("round", "window.")
