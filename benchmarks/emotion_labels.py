"""Writes the label files behind the shipped emotion model and its figures, from the unpacked reference archives.

python -m benchmarks.emotion_labels DATA OUT
"""

import csv
import os
import sys
from pathlib import Path

COLUMNS = ("file", "subject", "label", "emotion", "corpus")
CLASSES = ("positive", "agitated", "subdued", "neutral")
Rows = list[dict[str, str]]


def read(folder: Path, out: Path) -> Rows:
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [{"corpus": "mpi"} | row | {"file": os.path.relpath(folder / row["file"], out)} for row in rows]


def in_place(rows: Rows) -> Rows:
    """Without emotional walks: whole-body movement is no evidence of emotion, so they could never be recognised."""
    return [row for row in rows if row["label"] == "neutral" or not row["activity"].startswith("walking")]


def write_labels(data: Path, out: Path) -> None:
    actors = [row for name in ("mpi-emotions", "mpi-emotions-2") for row in read(data / name, out)]
    with_neutral = [row | {"label": "neutral"} if row["emotion"] == "neutral" else row for row in actors]
    with_neutral.sort(key=lambda row: CLASSES.index(row["label"]))  # a model has them in order of appearance
    talks = [
        {"file": os.path.relpath(path, out), "subject": path.stem, "label": "neutral", "corpus": "talks"}
        for path in sorted((data / "talks").glob("*.jsonl"))
    ]
    files = {
        "actors.csv": actors,
        "shipped.csv": with_neutral + in_place(read(data / "everyday", out)),
        "other-labs.csv": in_place(read(data / "other-labs", out)),
        "talks.csv": talks * 4,  # each is about 7 s long, so it is played four times over
    }
    out.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        with (out / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    write_labels(*map(Path, sys.argv[1:]))
