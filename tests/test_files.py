import errno
import os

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
        ("左ひじ,右手首", "shift_jis"),
    ],
)
def test_text_as_editors_save_it(tmp_path, word, encoding):
    (tmp_path / "a.csv").write_bytes(f"file,subject\r\na.bvh,{word}\r\n".encode(encoding))
    assert read_text(tmp_path / "a.csv") == f"file,subject\na.bvh,{word}\n"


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
