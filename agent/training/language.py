"""Learns the two tables of `trained/language/` that come from corpora.

Run `python -m agent.training.language CORPORA OUT`, where the folder CORPORA has `prominence_dev.csv` (the Helsinki
Prosody Corpus), and `grw_gestured.csv` and `grw_timing.csv` (GRW).
"""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from agent.files import write_whole
from agent.language.reader import LENGTHS

PRIOR_USES = 3  # a rare word's prominence leans on that of its length, as if it had been heard this often more
PRIOR_CLIPS = 10  # and a word's share of gestured clips on one half
MIN_USES = 2
WEAKEST = 0.65  # every word of GRW is one that people often gesture, so its share only ranks it above this


def spoken_words(rows: Iterable[Mapping[str, str]]) -> Iterator[tuple[str, bool]]:
    """Each word of the Helsinki corpus, and whether it was prominent."""
    for row in rows:
        for word, label in zip(row["tokens"].split(), row["prominence"], strict=True):
            if label != "-":
                yield word.lower().strip("'"), label != "0"


def learn_prominence(words: Iterable[tuple[str, bool]]) -> dict[str, float]:
    uses: Counter[str] = Counter()
    prominent: Counter[str] = Counter()
    for word, stressed in words:
        uses[word] += 1
        prominent[word] += stressed
    rare: defaultdict[int, list[float]] = defaultdict(list)  # the words that stand for unknown ones
    for word, count in uses.items():
        if count <= PRIOR_USES:
            rare[min(len(word), LENGTHS)].append(prominent[word] / count)
    by_length = {n: (sum(rare[n]) + 0.5) / (len(rare[n]) + 1) for n in range(1, LENGTHS + 1)}
    table = {f"<{length}>": share for length, share in by_length.items()}
    for word, count in uses.items():
        if count >= MIN_USES and word.replace("'", "").isalpha():
            table[word] = (prominent[word] + PRIOR_USES * by_length[min(len(word), LENGTHS)]) / (count + PRIOR_USES)
    return table


def learn_strengths(judged: Iterable[Mapping[str, str]], timed: Iterable[Mapping[str, str]]) -> dict[str, float]:
    """For each form of GRW's words, from the share of the word's clips that had a gesture."""
    clips: Counter[str] = Counter()
    gestured: Counter[str] = Counter()
    word_of = {row["form"].lower(): row["word"] for row in timed}
    for row in judged:
        word_of[row["form"].lower()] = row["word"]
        clips[row["word"]] += 1
        gestured[row["word"]] += row["gestured"] == "1"
    return {
        form: WEAKEST + (1 - WEAKEST) * (gestured[word] + PRIOR_CLIPS / 2) / (clips[word] + PRIOR_CLIPS)
        for form, word in word_of.items()
        if form.isalpha()
    }


def save(path: Path, column: str, table: Mapping[str, float]) -> None:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for word, value in sorted(table.items()):
        groups[f"{max(value, 0.01):.2f}"].append(word)
    lines = [f"{column},words", *(f"{value},{' '.join(words)}" for value, words in sorted(groups.items()))]
    write_whole(path, "\n".join([*lines, ""]).encode())


def read_corpus(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def train(corpora: Path, out: Path) -> None:
    prominence = learn_prominence(spoken_words(read_corpus(corpora / "prominence_dev.csv")))
    strengths = learn_strengths(read_corpus(corpora / "grw_gestured.csv"), read_corpus(corpora / "grw_timing.csv"))
    save(out / "prominence.csv", "prominence", prominence)
    save(out / "strengths.csv", "strength", strengths)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    train(Path(sys.argv[1]), Path(sys.argv[2]))
