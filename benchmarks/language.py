"""Text to performance: its speed beside spaCy's parser, and how often its gestures are the right ones.

`python -m benchmarks language` gives the speed, and `python -m benchmarks.language` the other figures. Those need the
reference data, in `../shared` or the folder that GESTURE_AGENT_SHARED names. Of each test file, the even rows were
looked at while the rules were written, and the odd rows were not. `python -m benchmarks.language replies` prints the
replies that are judged by reading, with each gesture after its word.
"""

import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from agent.language.reader import LENGTHS
from agent.language.tables import load_numbers
from agent.messages.gestures import MAX_TEXT, Gesture
from agent.messages.utterances import Performance, Utterance, Word
from agent.planner.planner import Planner
from agent.training import language as training
from benchmarks.timing import Result, race

TEXTS = Path(__file__).parent / "texts"
SPEECH = Path(os.environ.get("GESTURE_AGENT_SHARED", Path(__file__).parents[2] / "shared")) / "speech"

PIECE = 4  # characters, as a language model streams them
MIN_CAPTIONS = 5, 20  # a noun with few captions is rare, or is described only when its shape is unusual
MAJORITY = 2 / 3
OUTLINES = {
    "round": (("round", "oval"), ("round2d", "round3d", "cylinder")),
    "oblong or square": (("rectangle", "square"), ("longish", "flat", "box")),
}
AXES = {"left": (0, 1), "right": (0, -1), "up": (1, 1), "down": (1, -1)}
# Every left and right in a route counts as a direction, but for "right next to" and the like. Up and down count before
# stairs, since "down the hall" is level.
ROUTE_WORD = re.compile(
    r"\bleft\b|\bright\b(?! (next|in front|before|after|inside|outside|there|beside|behind|ahead|by|near)\b)"
    r"|\b(up|down)\b(?= (the |those |these )?(\w+ )?(stair|step))",
    re.IGNORECASE,
)


def lines(name: str) -> list[str]:
    return [line.replace("\\n", "\n") for line in (TEXTS / name).read_text(encoding="utf-8").splitlines()]


def measure() -> Iterator[Result]:
    """No result is cached on either side. spaCy gets its batch interface, and leaves out what a parse does not need."""
    planner, replies = Planner(), lines("replies.txt")
    yield from stream_growth(planner)
    try:
        import spacy

        parser = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    except (ImportError, OSError):
        print("spaCy or its model en_core_web_sm is not installed, so there is no ratio to give", file=sys.stderr)
        return
    longest = " ".join(replies)[:MAX_TEXT]
    peer = "spaCy's small model, only parsing"
    reading, each, each_theirs, batch_theirs, long, long_theirs = race(
        lambda: [planner.language.reader().feed(reply, False) for reply in replies],
        lambda: [planner.say(reply) for reply in replies],
        lambda: [parser(reply) for reply in replies],
        lambda: list(parser.pipe(replies)),
        lambda: planner.say(longest),
        lambda: parser(longest),
    )
    yield Result(
        "Reading a reply, with spaCy given all at once", reading / len(replies), peer, batch_theirs / len(replies)
    )
    yield Result("Text to performance, a reply at a time", each / len(replies), peer, each_theirs / len(replies))
    yield Result("The same, with spaCy given all at once", each / len(replies), peer, batch_theirs / len(replies))
    yield Result(f"Text to performance, {MAX_TEXT} characters", long, peer, long_theirs)


def stream_growth(planner: Planner) -> Iterator[Result]:
    """In linear time, one long stream takes as long as eight that are an eighth as long."""

    def stream(text: str) -> None:
        reader = planner.language.reader()
        for start in range(0, len(text), PIECE):
            reader.feed(text[start : start + PIECE], True)
        reader.feed("", False)

    for what, unit in ("newlines", "\n"), ("unclosed markup", "<a b ]([*"), ("reasoning", "<think>Turn left. "):
        short = (unit * MAX_TEXT)[:MAX_TEXT]
        long, shorts = race(partial(stream, 8 * short), lambda short=short: [stream(short) for _ in range(8)], rounds=3)
        yield Result(f"Reading {8 * MAX_TEXT} characters of {what}, {PIECE} at a time", long, "eight eighths", shorts)


def print_replies(planner: Planner) -> None:
    count = 0
    for reply in lines("judged_replies.txt"):
        performance = planner.say(reply)
        words = [word.word for word in performance.words]
        for gesture in performance.gestures:
            words[gesture.word] += f"[{(gesture.referent and gesture.referent.shape) or gesture.name}]"
        count += len(performance.gestures)
        print(*words)
    print(f"{count} gestures")


def share(count: float, total: int) -> str:
    return f"{100 * count / total:.1f}% of {total}"


def gestured_word(planner: Planner, phrases: list[dict]) -> str:
    """The chance of picking the gestured word among those with a non-beat gesture, or among all if none has one."""
    hits = 0.0
    for phrase in phrases:
        words = [Word(**word) for word in phrase["words"]]
        performance = planner.say(Utterance(text=" ".join(word.word for word in words), words=words))
        marked = {gesture.word for gesture in performance.gestures if gesture.kind != "beat"} or range(len(words))
        hits += (phrase["gestured"] in marked) / len(marked)
    return share(hits, len(phrases))


def noun_shapes(planner: Planner, rows: list[dict[str, str]], outline: str, min_captions: int) -> str:
    columns, shapes = OUTLINES[outline]
    nouns = []
    for row in rows:
        captions = sum(int(count) for column, count in row.items() if column != "noun")
        if captions >= min_captions and sum(int(row[column]) for column in columns) >= MAJORITY * captions:
            nouns.append(row["noun"])
    return drawn_as(planner, nouns, shapes)


def drawn_as(planner: Planner, nouns: list[str], shapes: tuple[str, ...]) -> str:
    outcomes: Counter[str] = Counter()
    mistakes: Counter[str] = Counter()
    for noun in nouns:
        gestures = planner.say(f"There is a {noun}.").gestures
        drawn = [gesture.referent.shape or gesture.name for gesture in gestures if gesture.referent]
        outcomes["none" if not drawn else "right" if drawn[0] in shapes else "wrong"] += 1
        mistakes.update(shape for shape in drawn[:1] if shape not in shapes)
    right, wrong = (share(outcomes[outcome], outcomes.total()) for outcome in ("right", "wrong"))
    return f"right {right}, wrong {wrong} ({', '.join(f'{count} {shape}' for shape, count in mistakes.most_common())})"


def points(gesture: Gesture, way: str) -> bool:
    """Whether the fingers end up within 45 degrees of that way."""
    axis, sign = AXES[way]
    return gesture.name == "point" and any(sign * path[-1].fingers[axis] > 0.7 for path in gesture.strokes.values())


def shown(performance: Performance, word: int, way: str) -> bool:
    return any(gesture.word == word and points(gesture, way) for gesture in performance.gestures)


def route_words(route: str) -> Iterator[tuple[int, str]]:
    for match in ROUTE_WORD.finditer(route):
        yield len(route[: match.end()].split()) - 1, match[0].lower()


def route_directions(planner: Planner, routes: list[str]) -> str:
    outcomes = []
    for route in routes:
        performance = planner.say(route)
        outcomes += [shown(performance, word, way) for word, way in route_words(route)]
    return share(sum(outcomes), len(outcomes))


def other_senses(planner: Planner, sentences: list[str]) -> str:
    gestures = [planner.say(sentence).gestures for sentence in sentences]
    return share(
        sum(any(points(g, way) for g in made for way in ("left", "right")) for made in gestures), len(gestures)
    )


def shows(performance: Performance, name: str) -> bool:
    """`name` is a gesture's, `shake` for the head too, or a way such as `left`."""
    if name in AXES:
        return any(points(gesture, name) for gesture in performance.gestures)
    names = {gesture.name for gesture in performance.gestures} | {move.kind for move in performance.head}
    return any(made == name or made.startswith(f"{name}_") for made in names)


def with_their_gesture(planner: Planner, name: str) -> str:
    """Each line of the file has a gesture's name, and then a sentence."""
    cases = [line.split(" ", 1) for line in lines(name)]
    return share(sum(shows(planner.say(sentence), gesture) for gesture, sentence in cases), len(cases))


def beats_on_prominent_words() -> str:
    """The table is learned again from half of the corpus's speakers, and the beats are judged on the others."""
    rows = training.read_corpus(SPEECH / "prominence_dev.csv")
    heard = set(sorted({row["speaker"] for row in rows})[::2])
    table = training.learn_prominence(training.spoken_words(row for row in rows if row["speaker"] in heard))
    shipped = load_numbers(None, "prominence.csv", "prominence")
    unheard = {word: table[f"<{min(len(word), LENGTHS)}>"] for word in shipped}  # or the shipped table would fill in
    with tempfile.TemporaryDirectory() as folder:
        training.save(Path(folder, "language", "prominence.csv"), "prominence", unheard | table)
        planner = Planner(Path(folder))
    outcomes = []
    for row in [row for row in rows if row["speaker"] not in heard]:
        text, labels = "", []
        for token, label in zip(row["tokens"].split(), row["prominence"], strict=True):
            is_word = any(map(str.isalnum, token))
            text += " " * is_word + token
            labels += [label] * is_word
        if len(text.split()) == len(labels):
            beats = [labels[gesture.word] for gesture in planner.say(text).gestures if gesture.kind == "beat"]
            outcomes += [label != "0" for label in beats if label != "-"]
    return share(sum(outcomes), len(outcomes))


def main() -> None:
    if not SPEECH.is_dir():
        sys.exit(f"the reference data is not in {SPEECH}: set GESTURE_AGENT_SHARED to its folder")
    planner = Planner()
    phrases = [json.loads(line) for line in (SPEECH / "gestured_words.jsonl").read_text(encoding="utf-8").splitlines()]
    nouns = training.read_corpus(SPEECH / "noun_shapes.csv")
    routes = (SPEECH / "route_directions.txt").read_text(encoding="utf-8").splitlines()
    for half, first in (("seen", 0), ("unseen", 1)):
        if half in sys.argv[1:] or not sys.argv[1:]:
            print(f"The gestured word, {half} half: {gestured_word(planner, phrases[first::2])}")
            for outline, least in product(OUTLINES, MIN_CAPTIONS):
                figures = noun_shapes(planner, nouns[first::2], outline, least)
                print(f"Nouns called {outline}, with {least} captions or more, {half} half: {figures}")
            print(f"Directions shown the right way, {half} half: {route_directions(planner, routes[first::2])}")
    print(f"Long things: {drawn_as(planner, lines('long_things.txt'), ('longish', 'cylinder'))}")
    print(f"Other senses of left and right, pointed at: {other_senses(planner, lines('other_senses.txt'))}")
    print(f"Misleading sentences that get the wrong gesture: {with_their_gesture(planner, 'misleading.txt')}")
    print(f"Literal uses that keep their gesture: {with_their_gesture(planner, 'literal.txt')}")
    print(f"Beats on prominent words: {beats_on_prominent_words()}")


if __name__ == "__main__":
    if sys.argv[1:] == ["replies"]:
        print_replies(Planner())
    else:
        main()
