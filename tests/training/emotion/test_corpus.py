import pytest

from agent.errors import UserError
from agent.messages.wire import to_json
from agent.motion.frames import to_frames
from agent.motion.skeleton import TIME, Motion
from agent.training.emotion.corpus import read_corpus
from tests.motion.takes import opened_with_t_pose, performer

TAKE = performer(360)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Takes of 6 s, after 5 s of T-pose or on a clock that starts at 1000 s."""
    folder = tmp_path_factory.mktemp("labels")
    (folder / "held.bvh").write_bytes(opened_with_t_pose(TAKE, 300, 0).bvh())
    (folder / "made.bvh").write_bytes(opened_with_t_pose(TAKE, 300, 0, tremor=0).bvh())
    rows = TAKE.rows()
    rows[:, TIME] += 1000
    (folder / "Rene\u0301.jsonl").write_bytes(b"\n".join(map(to_json, to_frames(Motion("p", rows)))))
    return folder


def read(folder, text):
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return read_corpus(folder / "labels.csv")


def span(corpus):
    return corpus.recordings[0].rows[[0, -1], TIME]


@pytest.mark.parametrize("file", ["held.bvh", "made.bvh"])
def test_times_count_an_opening_t_pose(folder, file):
    assert span(read(folder, f"file,subject,label,start_s,end_s\n{file},p,joy,6,9\n")) == pytest.approx(
        [6, 9], abs=0.02
    )


@pytest.mark.parametrize("file", ["held.bvh", "made.bvh"])
def test_a_part_that_starts_within_the_t_pose_keeps_its_end(folder, file):
    assert span(read(folder, f"file,subject,label,start_s,end_s\n{file},p,joy,2,7\n")) == pytest.approx(
        [5, 7], abs=0.02
    )


@pytest.mark.parametrize("times", ["1,3", "1001,1003", "00:00:01.000,00:00:03"])
def test_a_senders_clock_is_counted_as_printed_or_from_its_start(folder, times):
    corpus = read(folder, f"file,subject,label,start_s,end_s\nREN\u00c9.jsonl,p,joy,{times}\n")
    assert span(corpus) == pytest.approx([1001, 1003])


def test_columns_by_their_other_names(folder):
    corpus = read(
        folder,
        "File name,participant,label,start,End (s),arousal,valence,corpus,take_start_s\n"
        "held.bvh,NA,joy,6,9,0.5,-1,lab,3\nheld.bvh,NA,joy,NA,NA,NA,NA,lab,3\n",
    )
    assert span(corpus) == pytest.approx([6, 9], abs=0.02)
    assert (corpus.subjects, corpus.classes, corpus.recordings[0].corpus) == (["NA"], {"joy": (0.5, -1)}, "lab")


@pytest.mark.parametrize(
    ("columns", "cells", "words"),
    [
        ("start_s,end_s", "6,900", r"line 2: `end_s` is 900, but the motion ends at 10.98 s"),
        ("start_s,end_s", "9,6", "not after"),
        ("start_s,end_s", "-1,6", "negative"),
        ("start_s,end_s", "1,4", "under 0.5 s"),
        ("start_frame,end_frame", "6,9", "`start_frame` looks like `start_s`"),
        ("Begin Time - msec,End Time - msec", "6,9", "looks like `start_s`"),
        ("strat_s,end_s", "6,9", "`strat_s` looks like `start_s`"),
        ("StartFrame,EndFrame", "6,9", "`StartFrame` looks like `start_s`"),
        ("from,to", "6,900", "`end_s` is 900"),
        ("von,bis", "6,8\nheld.bvh,p,anger,8,10", "line 3 gives a whole file a second label: .* `von`, `bis`"),
        ("start,duration", "6,2", "add their sum"),
    ],
)
def test_times_that_would_mislabel_are_refused(folder, columns, cells, words):
    with pytest.raises(UserError, match=words):
        read(folder, f"file,subject,label,{columns}\nheld.bvh,p,joy,{cells}\n")
