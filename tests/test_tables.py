import csv

import pandas
import pytest

from agent.errors import UserError
from agent.tables import csv_cell, read_strict_table, read_table, to_number


def read(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    return read_table(tmp_path / "table.csv", ["file", "take_start", "rating"])


@pytest.mark.parametrize(
    "text",
    [
        'file,take_start,rating\n"a, b",x,1.5\n',
        "\ufeffFile;Take Start;RATING\r\na, b;x;1,5\r\n;;\r\n",
        "Our clips, week 2\n\nfile\ttake-start\trating\t\n\n a, b \tx\t+1.50\t\n",
        'sep=,\n"file", "take_start", "rating"\n"a, b", x, 15e-1',
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    columns, (row,) = read(tmp_path, text)
    assert columns == ["file", "take_start", "rating"]
    assert (row.cells["file"], row.cells["take_start"], row.number("rating")) == ("a, b", "x", 1.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("file,File\n", "two columns"),
        ("title\nfile,rating\na,1,5\n", "line 3: more cells"),
        ('file,rating\n"a,1\n', "quotation"),
        ("file,rating\na,nan\n", "line 2: `rating`"),
    ],
)
def test_what_is_ambiguous_is_refused_by_line(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text)[1][0].number("rating")


@pytest.mark.parametrize(
    "text",
    [
        '"file","rating"\n"the \\"tall\\" one",1.5\n',
        '"","file","rating"\n"1","the ""tall"" one",1.5\n',
        '"file" "rating"\n"1" "the \\"tall\\" one" 1.5\n',
    ],
)
def test_tables_that_r_writes(tmp_path, text):
    assert [row.cells for row in read(tmp_path, text)[1]] == [{"file": 'the "tall" one', "rating": "1.5"}]


def test_a_backslash_that_ends_a_windows_folder_is_no_escape(tmp_path):
    assert read(tmp_path, 'file,rating\n"C:\\takes\\",1\n')[1][0].cells["file"] == "C:\\takes\\"


def test_a_stray_quotation_mark_is_found_by_line(tmp_path):
    with pytest.raises(UserError, match="line 3: "):
        read(tmp_path, 'file,rating\na,1\n"b,2\nc,3\n')


def test_values_come_in_one_unicode_form_and_cannot_command_a_terminal(tmp_path):
    rows = read(tmp_path, "file\nRen\u00e9\nRene\u0301\u200b\n\x1b[2Jx\n")[1]
    assert [row.cells["file"] for row in rows] == ["René", "René", "\\x1b[2Jx"]


def test_a_near_miss_is_read_or_named(tmp_path, caplog):
    path = tmp_path / "table.csv"
    path.write_text("Participant,Hand shape,End (s),tecnique,start (ms),notes\n")
    known, aliases = (
        ["subject", "handshape", "end_s", "technique", "start_s"],
        {"subject": ["participant"], "start_s": ["start"]},
    )
    assert read_table(path, known, aliases)[0][:3] == ["subject", "handshape", "end_s"]
    assert "`tecnique` looks like `technique`" in caplog.text
    assert "notes" not in caplog.text
    with pytest.raises(UserError, match=r"`start \(ms\)` looks like `start_s`"):
        read_table(path, known, aliases, vital=["start_s"])


def test_a_header_that_is_repeated_is_no_record(tmp_path):
    (tmp_path / "table.csv").write_text("file,rating\na,1\nfile,rating\n , \nb,2\n")
    _, rows = read_table(tmp_path / "table.csv", ["file"])
    assert [(row.place[-6:], row.cells["file"]) for row in rows] == [("line 2", "a"), ("line 5", "b")]


def test_a_known_word_anywhere_in_a_name_is_a_near_miss(tmp_path):
    (tmp_path / "table.csv").write_text("file,Trial start\n")
    with pytest.raises(UserError, match="`Trial start` looks like `start_s`"):
        read_table(tmp_path / "table.csv", ["file", "start_s"], {"start_s": ["start"]}, vital=["start_s"])


def test_an_alias_beside_the_column_itself_stays_apart(tmp_path):
    (tmp_path / "table.csv").write_text("subject,participant\n")
    assert read_table(tmp_path / "table.csv", ["subject"], {"subject": ["participant"]})[0] == [
        "subject",
        "participant",
    ]


def test_written_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", " @SUM(A1)", "-2+3", "a;=1", 'say "hi",\nZoë', "-7"]
    with (tmp_path / "out.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(csv_cell, (text, -0.5, True, None)) for text in texts)
    table = pandas.read_csv(tmp_path / "out.csv", names=["text", "value", "on", "gap"])
    assert list(table.text) == ["'=1+1", "' @SUM(A1)", "'-2+3", "a;'=1", 'say "hi",\nZoë', "-7"]
    assert (table.value.sum(), table.on.dtype, table.gap.count()) == (-3, bool, 0)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,234", 1.234),
        ("1,234.5", 1234.5),
        ("-1.234,5", -1234.5),
        ("1\u00a0234", 1234),
        ("1.234.567", 1234567),
        ("\uff15", 5),
    ],
)
def test_marks_between_thousands_are_read_where_they_are_no_decimal_sign(text, number):
    assert to_number(text) == number


def test_a_strict_table_allows_notes_and_no_other_column(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("word,Comments\nround,mine\n")
    assert read_strict_table(path, ["word"], ["shape"])[0].cells == {"word": "round", "comments": "mine"}
    with pytest.raises(UserError, match="no `shape` column"):
        read_strict_table(path, ["word", "shape"])
    path.write_text("word,size\nround,big\n")
    with pytest.raises(UserError, match="unknown column `size`: choose from word, shape, note"):
        read_strict_table(path, ["word"], ["shape"])
