"""A corpus as a CSV table."""

import tomllib

import pytest

from agent.errors import UserError
from agent.training.gestures.corpus.reading import read_corpus


def rows(path, tiers=None):
    cases = read_corpus(path, tiers).cases
    return [cases.known(i) for i in range(len(cases))]


def test_values_are_read_as_people_write_them(tmp_path):
    path = tmp_path / "corpus.csv"
    path.write_text(
        "Our study\nSpeaker;Gesture;Technique;Handedness;Handshape;Main Axis;Role\n"
        "Ann;Yes;Modelling.;Both;asl_c;X;Giver\nANN;no;none;-;;NA;giver\n;;DRAWING;Left;Fist;;\n"
    )
    first = {"gesture": "true", "technique": "posturing", "handedness": "2h", "handshape": "ASL-C", "main_axis": "x"}
    assert rows(path) == [
        first | {"speaker": "Ann", "role": "Giver"},
        {"speaker": "Ann", "gesture": "false", "role": "Giver"},
        {"gesture": "true", "technique": "drawing", "handedness": "lh", "handshape": "Fist"},
    ]


def test_one_speaker_however_the_name_was_typed(write_csv):
    names = ["Ann\N{NO-BREAK SPACE}B", "ann b.", "\N{FULLWIDTH LATIN CAPITAL LETTER A}nn  B"]
    assert [row["speaker"] for row in rows(write_csv({"speaker": names, "handedness": ["rh"] * 3}))] == ["Ann B"] * 3


def test_a_column_whose_values_never_recur_is_no_evidence(write_csv):
    assert rows(write_csv({"start": range(50), "handedness": ["rh"] * 50}))[0] == {"handedness": "rh"}


def test_a_long_comment_is_no_evidence_and_a_long_handshape_names_its_line(write_csv):
    assert rows(write_csv({"comment": ["", "so " * 60], "handedness": ["rh"] * 2})) == [{"handedness": "rh"}] * 2
    with pytest.raises(UserError, match="line 3: `handshape` is over the limit"):
        read_corpus(write_csv({"handshape": ["B", "so " * 60]}))


def test_a_column_of_0_and_1_for_each_value_is_that_column(write_csv, caplog):
    columns = {"speaker": "AAB", "Handedness_RH": "100", "handedness_both": ["FALSE", "TRUE", "FALSE"]}
    columns |= {"handshape_ASL-B": "011", "handshape_fist": "100"}
    assert rows(write_csv(columns)) == [
        {"speaker": "A", "handedness": "rh", "handshape": "fist"},
        {"speaker": "A", "handedness": "2h", "handshape": "ASL-B"},
        {"speaker": "B", "handshape": "ASL-B"},
    ]
    assert "rename" not in caplog.text


@pytest.mark.parametrize("title", ["handedness_{}", "Handedness: {}", "handedness.{}", "Hand ({})"])
def test_a_column_for_each_hand_is_a_corpus_by_itself(write_csv, title):
    columns = {title.format("left"): "101", title.format("right"): "011"}
    assert rows(write_csv(columns)) == [{"handedness": "lh"}, {"handedness": "rh"}, {"handedness": "2h"}]


def test_flags_that_hold_together_are_no_values_of_one_column(write_csv):
    columns = {"speaker_male": "11", "speaker_native": "10", "handedness": ["rh", "lh"]}
    assert rows(write_csv(columns))[0] == {"speaker_male": "1", "speaker_native": "1", "handedness": "rh"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("handedness\nrh\nfoot\n", "line 3: `handedness` has 'foot' .1.: choose from rh, lh, 2h"),
        ("speaker,side\nann,rh\n", "nothing to learn.*gesture, technique, handedness, handshape"),
        ("speaker,handedness\n", "nothing to learn"),
        ("speaker,handedness\nAverage,rh\n", "is called `average`"),
    ],
)
def test_a_bad_corpus_names_the_line_and_the_allowed_values(tmp_path, text, complaint):
    (tmp_path / "corpus.csv").write_text(text)
    with pytest.raises(UserError, match=complaint):
        read_corpus(tmp_path / "corpus.csv")


def test_near_miss_columns_are_read_or_named(write_csv, caplog):
    path = write_csv({"Participant": ["P1"], "Hand shape": ["B"], "Tecnique": ["drawing"]})
    assert rows(path) == [{"speaker": "P1", "handshape": "ASL-B", "tecnique": "drawing"}]
    assert "`Tecnique` looks like `technique`" in caplog.text


def test_na_is_a_speakers_initials_but_missing_anywhere_else(write_csv):
    assert rows(write_csv({"speaker": ["NA"], "role": ["NA"], "handedness": ["rh"]})) == [
        {"speaker": "NA", "handedness": "rh"}
    ]


def test_rows_with_no_choice_are_counted_or_renamed_to_no_gesture(write_csv, tmp_path, caplog):
    path = write_csv({"role": "abab", "gesture": ["yes", "", "", ""], "handedness": ["rh", "", "", "lh"]})
    assert read_corpus(path).blank_rows == 2
    assert "2 of 4 rows are left out" in caplog.text
    (renames := tmp_path / "renames.toml").write_text('values.gesture."" = "no"')
    assert [row["gesture"] for row in rows(path, renames)] == ["true", "false", "false", "false"]


def test_two_unicode_forms_are_one_value_and_escapes_are_spelled_out(write_csv):
    columns = {"speaker": ["Zo\u00eb", "Zoe\u0308"], "handshape": ["\x1b[2JFist", "\x1b[2Jfist"]}
    states = read_corpus(write_csv(columns)).cases.states
    assert (states["speaker"], states["handshape"]) == (("Zo\u00eb",), ("\\x1b[2JFist",))


def test_every_odd_value_is_listed_at_once_with_a_rename_that_works(write_csv, tmp_path):
    path = write_csv({"handedness": ["B", "right hand", "B", "rh"], "technique": ["", "", "drawing", "sizing"]})
    with pytest.raises(UserError, match=r"line 2.*'B' \(2\), 'right hand' \(1\).*line 5.*'sizing' \(1\)") as refusal:
        read_corpus(path)
    *_, section, _, line, _ = str(refusal.value).split("`")
    assert tomllib.loads(f"{section}\n{line}") == {"values": {"handedness": {"B": "VALUE"}}}
    (renames := tmp_path / "renames.toml").write_text(
        'values.handedness = { b = "2h" }\npatterns.handedness = { "* hand" = "{1}" }\nvalues.technique.sizing = ""'
    )
    assert [row["handedness"] for row in rows(path, renames)] == ["2h", "rh", "2h", "rh"]


def test_a_compound_label_is_split_into_columns_by_patterns_with_a_default(write_csv, tmp_path):
    path = write_csv(
        {"Code": ["RH_trace_Fist", "2H_mould_C", "LH_beat_?", "2H_trace_mould"], "Who": ["a_1", "a_2", "b_1", ""]}
    )
    (renames := tmp_path / "renames.toml").write_text(
        """
        columns = { speaker = "who", handedness = "code", technique = "code", "Hand shape" = "code" }
        patterns.speaker = { "*_*" = "{1}", "*" = "nobody" }
        patterns.handedness = { "*_*" = "{1}" }
        patterns.technique = { "*" = "", "*TRACE*" = "drawing", "*mould*" = "shaping" }
        patterns.handshape = { "*_?" = "", "*_*_*" = "{3}" }
        """
    )
    assert rows(path, renames) == [
        {"speaker": "a", "handedness": "rh", "technique": "drawing", "handshape": "Fist"},
        {"speaker": "a", "handedness": "2h", "technique": "shaping", "handshape": "ASL-C"},
        {"speaker": "b", "handedness": "lh"},
        {"handedness": "2h", "technique": "drawing", "handshape": "mould"},
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('columns.technique = "practise"', "no column `practise`"),
        ('patterns.handedness = { "r*" = "{2}" }', "refers to a `\\*`"),
        ('gestures = "G"', "not an .eaf file"),
        ("version = 2", "version"),
    ],
)
def test_a_mapping_that_does_not_fit_is_refused(write_csv, tmp_path, text, complaint):
    (renames := tmp_path / "renames.toml").write_text(text)
    with pytest.raises(UserError, match=complaint):
        read_corpus(write_csv({"handedness": ["rh"]}), renames)
