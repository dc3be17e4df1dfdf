import errno
import logging
import os
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.errors import UserError
from agent.files import decode, read_text, write_whole

WESTERN = ["João", "Größe", "5°", "Åsa", "\u201cbig\u201d", "café €"]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, encoding) for word in WESTERN for encoding in ("cp1252", "utf-8", "utf-8-sig", "utf-16")),
        ("Søren", "latin-1"),
        *(
            (word, "cp932")
            for word in ("左ひじ,右手首", "林", "さくら", "田中\r\nb.bvh,鈴木", "話者a", "被験者A", "髙橋")
        ),
        *((word, "cp1252") for word in ("Müller", "éléphant", "l\u2019école", "ANNA\u2019S", "Jörg\r\nb.bvh,Renée")),
    ],
)
def test_text_as_editors_save_it(tmp_path, word, encoding):
    (tmp_path / "a.csv").write_bytes(f"file,subject\r\na.bvh,{word}\r\n".encode(encoding))
    assert read_text(tmp_path / "a.csv") == f"file,subject\na.bvh,{word}\n".replace("\r", "")


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *[("Ольга", "cp1251"), ("Ян", "cp1251"), ("张伟", "gbk"), ("李", "gbk"), ("Ελένη", "cp1253")],
        *[("林志", "big5"), ("김", "cp949"), ("Müller", "cp850")],
    ],
)
def test_names_in_another_code_page_get_a_message(tmp_path, word, encoding):
    (tmp_path / "a.csv").write_bytes(f"file,subject\na.bvh,{word}\n".encode(encoding))
    with pytest.raises(UserError, match=r"line 2: .* save the file as UTF-8"):
        read_text(tmp_path / "a.csv")


@pytest.mark.parametrize(("word", "encoding"), [("Dvořák", "cp1250"), ("Jörg", "mac_roman"), ("Jörg", "cp1252")])
def test_a_code_page_is_never_guessed_in_silence(tmp_path, caplog, word, encoding):
    caplog.set_level(logging.INFO, "agent")
    (tmp_path / "a.csv").write_bytes(f"file,subject\na.bvh,{word}\n".encode(encoding))
    name = read_text(tmp_path / "a.csv").split(",")[-1].strip()
    assert f"read as cp1252, which gives {name!r}" in caplog.text


def test_a_workbook_is_named_as_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "labels.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(UserError, match=r"workbook.*save it as CSV"):
        read_text(tmp_path / "labels.xlsx")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0\ufeff")))
def test_utf8_is_never_misread(text):
    assert decode(text.encode()) == text


def test_one_accent_far_into_a_file_is_seen():
    text = "a.bvh,P1\n" * 50_000 + "b.bvh,José\n"
    assert decode(text.encode("cp1252")) == text


def test_a_full_disk_names_the_file_and_keeps_the_old_one(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "model.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match=r"model\.json: No space"):
        write_whole(tmp_path / "model.json", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_private_file_is_for_its_owner_alone(tmp_path, monkeypatch, has_unnamed_files):
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    write_whole(tmp_path / "a.lessons", b"new", 0o600)
    assert (tmp_path / "a.lessons").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_a_writer_that_is_killed_leaves_no_draft_for_long(tmp_path, has_unnamed_files):
    path = tmp_path / "model [1].json"
    path.write_text("old")
    script = f"""
import os, pathlib
from agent.files import write_whole
os.fsync = lambda _: os._exit(9)
if not {has_unnamed_files}:
    vars(os).pop("O_TMPFILE", None)
write_whole(pathlib.Path({str(path)!r}), b"new")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert path.read_text() == "old"
    if has_unnamed_files and sys.platform == "linux":
        assert list(tmp_path.iterdir()) == [path]
    write_whole(path, b"newer")
    assert [left.read_text() for left in tmp_path.iterdir()] == ["newer"]
