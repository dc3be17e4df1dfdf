"""A corpus as ELAN's files and exports. The files are written by pympi-ling, or by hand where it can't."""

import logging
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pympi.Elan import Eaf

from agent.errors import UserError
from agent.training.gestures.corpus.elan.eaf import read_eaf
from agent.training.gestures.corpus.reading import read_corpus
from agent.training.gestures.corpus.survey import describe_rows, describe_tiers, is_elan

HANDS = 'hands = { right = "R", left = "L" }\n'

# A gesture in two parts with no time between them, the first again in three, and in three symbolic parts.
SUBDIVIDED = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="t0" TIME_VALUE="600.0"/><TIME_SLOT TIME_SLOT_ID="u1"/><TIME_SLOT TIME_SLOT_ID="u2"/>
<TIME_SLOT TIME_SLOT_ID="other" TIME_VALUE="650.5"/><TIME_SLOT TIME_SLOT_ID="half"/>
<TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="1800"/></TIME_ORDER>
<TIER TIER_ID="sixths" PARENT_REF="halves">{s1 t0 u1 rh}{s2 u1 u2 lh}{s3 u2 half 2h}</TIER>
<TIER TIER_ID="halves" PARENT_REF="whole">{h1 t0 half rh}{h2 half t1 lh}</TIER>
<TIER TIER_ID="whole">{w t0 t1 2h}</TIER>
<TIER TIER_ID="thirds" PARENT_REF="whole">[c w b 2h][a w - rh][b w a lh]</TIER>
<TIER TIER_ID="technique" PARENT_REF="thirds">[x a - drawing][y c - shaping]</TIER>
</ANNOTATION_DOCUMENT>"""
SUBDIVIDED = re.sub(
    r"\{(\w+) (\w+) (\w+) (\w+)\}",
    r'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="\1" TIME_SLOT_REF1="\2" TIME_SLOT_REF2="\3">'
    r"<ANNOTATION_VALUE>\4</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>",
    SUBDIVIDED,
)
SUBDIVIDED = re.sub(
    r"\[(\w+) (\w+) (\S+) (\w+)\]",
    r'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="\1" ANNOTATION_REF="\2" PREVIOUS_ANNOTATION="\3">'
    r"<ANNOTATION_VALUE>\4</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>",
    SUBDIVIDED,
).replace(' PREVIOUS_ANNOTATION="-"', "")

EXPORTS = {
    "lines": "R\tAnn\t00:00:01.000\t1.0\t00:00:02.000\t2.0\t00:00:01.000\t1.0\t1\n"
    "R\tAnn\t00:01:03.000\t63.0\t00:01:04.000\t64.0\t00:00:01.000\t1.0\t2\n"
    "L\tAnn\t00:01:03.500\t63.5\t00:01:04.500\t64.5\t00:00:01.000\t1.0\t3\n",
    "milliseconds, no participant": '"#file:///C:/a.mp4 -- offset: 0, duration: 00:02:00.000"\n\n'
    'R\t1000\t2000\t"a\nR\t63000\t64000\t\nL\t63500\t64500\tb\n',
    "numbered participant": "R\t7\t1000\t2000\t1000\tx\nR\t7\t63000\t64000\t1000\tx\nL\t7\t63500\t64500\t1000\tx\n",
    "saved by a spreadsheet": "Our study;;;;;\nR;;1;2;x;\nR;;63;64;x;\nL;;63,5;64,5;x;\n",
    "columns, in French": "Temps de départ - ss.msec\tTemps de fin - ss.msec\tDurée - ss.msec\tR\tL\n"
    "1.0\t2.0\t1.0\tgesture\t\n63.0\t64.0\t1.0\tgesture\t\n63.5\t64.5\t1.0\t\tgesture\n",
    "columns, as csv": '"Begin Time - msec","End Time - msec","L","R"\n'
    '1000,2000,"","a, b"\n63000,64000,"","a"\n63500,64500,"a",""\n',
}


def write_eaf(path, tiers, participant=lambda tier: None):
    """Each tier is a list of (start, end, label)."""
    eaf = Eaf()
    eaf.remove_tier("default")
    for name, annotations in tiers.items():
        eaf.add_tier(name, part=participant(name))
        for annotation in annotations:
            eaf.add_annotation(name, *annotation)
    eaf.to_file(path)
    return path


def in_turn(*labels):
    return [(1000 * i, 1000 * i + 900, label) for i, label in enumerate(labels) if label is not None]


@pytest.fixture
def learn(tmp_path):
    """The cases that a corpus gives under a mapping, as tuples of these columns."""

    def read(path, mapping, *columns):
        (tmp_path / "tiers.toml").write_text(mapping, "utf-8")
        cases = read_corpus(path, tmp_path / "tiers.toml").cases
        rows = [tuple(cases.known(i).get(column) for column in columns) for i in range(len(cases))]
        return [row[0] for row in rows] if len(columns) == 1 else rows

    return read


def test_the_reader_agrees_with_pympi(tmp_path):
    draw, eaf = random.Random(0), Eaf()
    eaf.add_linguistic_type("association", "Symbolic_Association", False)
    for person in "AB":
        eaf.add_tier(f"hand {person}", part=person)
        eaf.add_tier(f"shape {person}", "association", f"hand {person}")
        times = sorted(draw.sample(range(0, 600_000, 10), 200))
        for start, end in zip(times[::2], times[1::2], strict=True):
            eaf.add_annotation(f"hand {person}", start, end, draw.choice(["<&>", "größer", "指", ""]))
            if draw.random() < 0.5:
                eaf.add_ref_annotation(f"shape {person}", f"hand {person}", start + 5, draw.choice("BCO"))
    eaf.to_file(tmp_path / "dyad.eaf")
    ours, theirs = read_eaf(tmp_path / "dyad.eaf").tiers, Eaf(tmp_path / "dyad.eaf")
    assert list(ours) == list(theirs.get_tier_names())
    for name, tier in ours.items():
        assert tier.annotations == sorted(note[:3] for note in theirs.get_annotation_data_for_tier(name))
        assert tier.participant == theirs.get_parameters_for_tier(name).get("PARTICIPANT", "")
    assert len(ours["shape B"].annotations) > 30


def test_tiers_become_rows_of_gestures_or_of_noun_phrases(tmp_path, learn):
    tiers = {
        "Phrase": [(0, 1000, "a church"), (1000, 2000, "it"), (2000, 3000, "a tower")],
        "R": [(100, 900, "Sizing")],
        "L": [(200, 950, "sizing"), (2100, 2500, "drawing")],
        "Goal": [(0, 2200, "introduction"), (2200, 3000, "description")],
    }
    file = write_eaf(tmp_path / "dyad.eaf", tiers, lambda _: "V1")
    (tmp_path / "._dyad.eaf").write_bytes(b"\0\5\26\7")
    with pytest.raises(UserError, match="needs --tiers"):
        read_corpus(file)
    mapping = HANDS + 'columns = { technique = ["R", "L"], Goal = "goal" }\nvalues.technique.sizing = "shaping"'
    assert learn(tmp_path, mapping, "speaker", "technique", "handedness", "last_handedness", "goal") == [
        ("V1", "shaping", "2h", "none", "introduction"),
        ("V1", "drawing", "lh", "2h", "description"),
    ]
    assert learn(file, 'Phrases = "phrase"\n' + mapping, "gesture", "last_gesture", "last_technique") == [
        ("true", "false", "none"),
        ("false", "true", "shaping"),
        ("true", "false", "shaping"),
    ]
    assert learn(file, 'phrases = "Phrase"\ngestures = "R"', "gesture") == ["true", "false", "false"]
    with pytest.raises(UserError, match="no tier 'Words': choose from Phrase"):
        learn(file, 'phrases = "Words"\n' + mapping)


@pytest.mark.parametrize(
    ("label", "setting"),
    [
        *((label, "") for label in ("Non-gesture", "none", "Self-adaptor")),
        ("scratch", 'skip = "scr*"'),
        ("x", 'keep = ["iconic"]'),
        ("x", 'values.handedness.x = ""'),
    ],
)
def test_a_hand_that_makes_no_gesture_does_not_count(tmp_path, learn, label, setting):
    file = write_eaf(tmp_path / "a.eaf", {"R": in_turn("iconic", "iconic"), "L": in_turn(label, "iconic", label)})
    assert learn(file, HANDS + setting, "handedness") == ["rh", "2h"]


def test_what_is_annotated_on_a_resting_hand_does_not_label_the_other_hands_gesture(tmp_path, learn):
    eaf = Eaf()
    eaf.add_linguistic_type("association", "Symbolic_Association", False)
    for hand, label, shape in [("R", "rest", "S"), ("L", "drawing", "G")]:
        eaf.add_tier(hand)
        eaf.add_tier(f"{hand} shape", "association", hand)
        eaf.add_annotation(hand, 0, 900, label)
        eaf.add_ref_annotation(f"{hand} shape", hand, 10, shape)
    eaf.to_file(tmp_path / "a.eaf")
    mapping = HANDS + 'columns = { technique = ["R", "L"], handshape = ["R shape", "L shape"] }'
    assert learn(tmp_path, mapping, "handedness", "technique", "handshape") == [("lh", "drawing", "ASL-G")]


def test_an_unknown_label_among_phases_is_pointed_out(tmp_path, learn, caplog):
    file = write_eaf(tmp_path / "a.eaf", {"R": in_turn("Vorbereitung", "stroke", "partial retraction"), "L": []})
    assert learn(file, HANDS, "handedness") == ["rh", "rh"]
    assert "beside the strokes: 'Vorbereitung' (1)." in caplog.text


def test_only_strokes_count_where_phases_are_marked(tmp_path, learn, caplog):
    caplog.set_level(logging.INFO, "agent")
    phases = {"R": in_turn("Prep", "stroke", "post-stroke hold", "retraction"), "L": in_turn(None, "hold", "stroke")}
    assert learn(write_eaf(tmp_path / "a.eaf", phases), HANDS, "handedness") == ["rh", "lh"]
    assert "'Prep' (1)" in caplog.text
    assert len(learn(tmp_path / "a.eaf", HANDS + 'keep = "*"', "handedness")) == 4
    no_strokes = {"R": in_turn("hold", "draw"), "L": []}
    assert learn(write_eaf(tmp_path / "b.eaf", no_strokes), HANDS, "handedness") == ["rh", "rh"]


def test_one_mapping_reads_everyone_in_a_file_each_with_their_own_history(tmp_path, learn):
    tiers = {"RH_A": in_turn("x", "x"), "LH_A": [], "RH_B": [], "LH_B": in_turn("x", None, "x")}
    tiers |= {"RH_shape_A": in_turn("C"), "LH_shape_A": []}
    file = write_eaf(tmp_path / "dyad 1.eaf", tiers)
    mapping = 'hands = { right = "RH_{person}", left = "lh_{person}" }\ncolumns.handshape = "RH_shape_{person}"\n'
    assert learn(file, mapping, "speaker", "handedness", "last_handedness", "handshape") == [
        ("dyad 1 A", "rh", "none", "ASL-C"),
        ("dyad 1 A", "rh", "rh", None),
        ("dyad 1 B", "lh", "none", None),
        ("dyad 1 B", "lh", "lh", None),
    ]
    assert learn(file, mapping + 'people = "A"\nspeaker = "{person}"', "speaker") == ["A", "A"]


def test_one_person_in_two_files_is_renamed_to_one_speaker(tmp_path, learn):
    write_eaf(tmp_path / "ann_cartoon.eaf", {"R": in_turn("x"), "L": []})
    write_eaf(tmp_path / "ann_route.eaf", {"Right": in_turn("x"), "L": []})
    write_eaf(tmp_path / "pilot.eaf", {"R": in_turn("x"), "L": []})
    with pytest.raises(UserError, match=r"ann_route\.eaf has no tier 'R'"):
        learn(tmp_path, HANDS)
    mapping = HANDS.replace('"R"', '["R", "Right"]') + 'patterns.speaker."*_*" = "{1}"\nvalues.speaker.pilot = "Bo"'
    assert learn(tmp_path, mapping, "speaker") == ["ann", "ann", "Bo"]
    with pytest.raises(UserError, match="the corpus has no tier 'Gaol'"):
        learn(tmp_path, mapping + '\ncolumns.goal = "Gaol"')


@pytest.mark.parametrize(
    ("tier", "expected"),
    [
        ("halves", [(600, 1200, "rh"), (1200, 1800, "lh")]),
        ("sixths", [(600, 800, "rh"), (800, 1000, "lh"), (1000, 1200, "2h")]),
        ("thirds", [(600, 1000, "rh"), (1000, 1400, "lh"), (1400, 1800, "2h")]),
    ],
)
def test_subdivisions_are_a_row_each_spread_evenly_over_the_parent(tmp_path, learn, tier, expected):
    (file := tmp_path / "a.eaf").write_text(SUBDIVIDED)
    tiers = read_eaf(file).tiers
    assert tiers[tier].annotations == expected
    assert tiers["technique"].annotations == [(600, 1000, "drawing"), (1400, 1800, "shaping")]
    mapping = f'gestures = "{tier}"\ncolumns.handedness = "{tier}"'
    assert learn(file, mapping, "handedness") == [label for *_, label in expected]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("</TIME_ORDER>", "", "mismatched tag: line 11"),
        ('REF2="t1"', 'REF2="t9"', "'t9' is missing"),
        ('ANNOTATION_REF="c"', 'ANNOTATION_REF="y"', "'y' refers to none with a time"),
        ('"1800"', '"inf"', "'inf' is not a time"),
        ('TIER_ID="whole"', 'TIER_ID="whole" PARENT_REF="thirds"', "its own parent"),
        ("<ANNOTATION_DOCUMENT>", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT>', "entities"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, old, new, complaint):
    (file := tmp_path / "a.eaf").write_text(SUBDIVIDED.replace(old, new))
    with pytest.raises(UserError, match=complaint):
        read_eaf(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("layout", EXPORTS)
def test_every_layout_of_the_export_gives_the_same_rows(tmp_path, layout, encoding):
    (file := tmp_path / "export.txt").write_text(EXPORTS[layout], encoding)
    with pytest.raises(UserError, match="needs --tiers"):
        read_corpus(file)
    (tiers := tmp_path / "tiers.toml").write_text("\n".join(describe_tiers(file)), "utf-8")
    rows = read_corpus(file, tiers).table.rows()
    assert [(row.cells["handedness"], row.place.rpartition(", ")[2]) for row in rows] == [
        ("rh", "1.000 to 2.000 s"),
        ("2h", "63.000 to 64.500 s"),
    ]
    assert rows[0].cells["speaker"] == {"lines": "Ann", "numbered participant": "7"}.get(layout, "export")


def test_an_export_of_several_files_without_their_names_is_refused(tmp_path, learn):
    (file := tmp_path / "a.txt").write_text("R\t1000\t2000\tx\nR\t5000\t6000\tx\nR\t1500\t2500\tx\n")
    with pytest.raises(UserError, match="with a column for the file's name"):
        learn(file, 'gestures = "R"')


def test_annotations_that_pile_up_are_refused_rather_than_compared_with_every_row(tmp_path, learn):
    lines = [f"R\t{i}000\t{i}500\tx\nGoal\t0\t{i}999999\tx" for i in range(1, 200)]
    (file := tmp_path / "a.txt").write_text("\n".join(lines))
    with pytest.raises(UserError, match="overlap each other"):
        learn(file, 'hands = { right = "R", left = [] }\ncolumns.goal = "Goal"')


def test_an_export_of_several_files_keeps_them_apart(tmp_path, learn):
    lines = ["R\t\t0\t900\tx\tann.eaf\tC:\\lab\\ann.eaf", "L\t\t100\t800\tx\tbo.eaf\tC:\\lab\\bo.eaf"]
    (file := tmp_path / "all.txt").write_text("\n".join(lines))
    assert learn(file, HANDS, "speaker", "handedness") == [("ann", "rh"), ("bo", "lh")]


def test_an_export_with_columns_named_as_the_choices_needs_no_mapping(tmp_path):
    (file := tmp_path / "a.txt").write_text("Begin Time - msec\tEnd Time - msec\tHandedness\n0\t900\tleft\n")
    assert read_corpus(file).cases.known(0)["handedness"] == "lh"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Begin Time - msec\tEnd Time - msec\tR\tL\n0\t900\tx\n\nsoon\t2\tx\n", "line 4: 'soon' to '2'"),
        ("R\t\t0\t900\tx\nTotal\t1\nL\t\t0\t900\tx\n", "line 2: '' to ''"),
        ("Begin Time - msec\tEnd Time - msec\tR\tL\n1\t2\tx\n9\t3\tx\n", "line 3: '9' to '3' is not a begin"),
        ("Begin Time - PAL\tEnd Time - PAL\tR\tL\n00:00:00:01\t00:00:01:00\tx\n", "export it again"),
    ],
)
def test_an_export_without_usable_times_is_refused(tmp_path, learn, text, complaint):
    (file := tmp_path / "a.txt").write_text(text)
    with pytest.raises(UserError, match=complaint):
        learn(file, HANDS)


@pytest.mark.parametrize(
    "text", ["frame,nose_x,nose_y,nose_z\n0,0.1,0.2,0.3\n", "0,0.1,0.2,0.3,0.4\n", "P1,0.1,0.2,0.3,0.4,0.5,0.6,0.7\n"]
)
def test_a_table_of_points_is_not_taken_for_an_export(tmp_path, text):
    (file := tmp_path / "points.csv").write_text(text)
    assert not is_elan(file)


def test_the_starting_mapping_lists_the_values_and_works_as_it_is(tmp_path):
    tiers = {}
    for person, hand in [("Ann", "Right"), ("Bo", "Left")]:
        for side in ("Right", "Left"):
            tiers[f"{person}.{side}Hand.Phase"] = in_turn("prep", "stroke") if side == hand else []
            tiers[f"{person}.{side}Hand.Practice"] = in_turn(None, "drawing") if side == hand else []
    tiers['Notes "x"'] = in_turn("two\nlines")
    file = write_eaf(tmp_path / "a.eaf", tiers, lambda tier: tier.split(".")[0] if "." in tier else None)
    text = "\n".join(describe_tiers(file))
    assert '"prep" (1), "stroke" (1)' in text
    (mapping := tmp_path / "tiers.toml").write_text(text)
    header, ann, bo, count = describe_rows(file, mapping)
    assert header.split()[:3] == ["speaker", "technique", "handedness"]
    assert (ann.split()[:3], bo.split()[:3]) == (["Ann", "drawing", "rh"], ["Bo", "drawing", "lh"])
    assert ann.endswith("a.eaf, 1.000 to 1.900 s")
    assert count == "2 rows; speakers: Ann, Bo"


def test_rows_that_would_be_refused_are_shown_before_the_refusal(tmp_path):
    file = write_eaf(tmp_path / "a.eaf", {"G": in_turn("rh", "foot")})
    (mapping := tmp_path / "tiers.toml").write_text('gestures = "G"\ncolumns.handedness = "G"')
    lines = []
    with pytest.raises(UserError, match=r"1\.000 to 1\.900 s: `handedness` has 'foot'"):
        lines.extend(describe_rows(file, mapping))
    assert "foot" in lines[-1]


@given(st.sampled_from([(SUBDIVIDED, "a.eaf"), *((text, "a.txt") for text in EXPORTS.values())]), st.data())
def test_a_damaged_file_or_mapping_is_read_or_refused(tmp_path_factory, damaged, sample, data):
    text, name = sample
    file, tiers = tmp_path_factory.getbasetemp() / name, tmp_path_factory.getbasetemp() / "fuzzed.toml"
    mapping = HANDS if name == "a.txt" else 'gestures = "thirds"\ncolumns.technique = "technique"\n'
    mapping += 'speaker = "{file}"\npatterns.speaker = { "a*" = "{1}b" }'
    for corpus_text, mapping_text in [(data.draw(damaged(text)), mapping), (text, data.draw(damaged(mapping)))]:
        file.write_text(corpus_text, "utf-8")
        tiers.write_text(mapping_text, "utf-8")
        try:
            lines = [*describe_tiers(file), *describe_rows(file, tiers)]
        except UserError:
            continue
        assert "\0" not in "".join(lines)
