"""BML 1.0 blocks: the words, and the gestures and head moves tied to them by speech marks."""

import math
import re
from bisect import bisect_left
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from agent.animation import head
from agent.animation.handshapes import Handshapes, Vocabulary
from agent.animation.murml import to_murml
from agent.animation.strokes import hands_in_use, read_strokes, read_timing
from agent.messages.gestures import Gesture
from agent.messages.utterances import HeadMove, Performance
from agent.messages.wire import Id

NAMESPACE = "http://www.bml-initiative.org/bml/bml-1.0"
ASAP_NAMESPACE = "http://www.asap-project.org/bmla"
MODES = {("left",): "LEFT_HAND", ("right",): "RIGHT_HAND", ("left", "right"): "BOTH_HANDS"}
PREPARATION_S = 1.0  # about what AsapRealizer takes; it drops a gesture that is given less
SHORTEST_STROKE_S = 0.1
GAZE_TARGET = "listener"
USUAL_AMOUNT = 0.5  # of a head move, on BML's scale from 0 to 1
GAZE_OFFSETS = ("LEFT", "DOWNLEFT", "DOWN", "DOWNRIGHT", "RIGHT", "UPRIGHT", "UP", "UPLEFT")

_SPACE_OR_NOT_XML = re.compile("[\\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_ARTICLE = r"\b(?:an?|the) "

Marks = dict[str, int]  # each speech mark's place in the text


@dataclass(frozen=True)
class BmlWriter:
    """Writes each block on one line."""

    handshapes: Handshapes
    vocabulary: Vocabulary = "asap"
    character: str = ""  # AsapRealizer fails on a block that has no `characterId`, and takes an empty one

    def block(self, message: Gesture | Performance, name: str) -> str:
        if isinstance(message, Performance):
            text = _clean(message.spoken or " ".join(word.word for word in message.words))
            marks, behaviours = self._performance(message, text)
        else:
            text = _clean(message.text or "")
            marks, behaviours = self._phrase(message, text)
        return self._line(name, "APPEND", [_speech(text, marks), *behaviours] if text else behaviours)

    def stop_all(self, name: str) -> str:
        """Returns a block that replaces whatever is playing or queued with nothing."""
        return self._line(name, "REPLACE", [])

    def interrupt(self, name: str, targets: dict[str, list[str]]) -> str:
        """Stops these behaviours of each block, or all of a block that has none listed. AsapRealizer's extension."""
        elements = [
            Element("interrupt", {"xmlns": ASAP_NAMESPACE, "id": f"i{i}", "target": block, "include": ",".join(ids)})
            for i, (block, ids) in enumerate(targets.items())
        ]
        return self._line(name, "MERGE", elements)

    def _phrase(self, gesture: Gesture, text: str) -> tuple[Marks, list[Element]]:
        start, end = _affiliate(text, gesture.referent.name if gesture.referent else None)
        sync = {"strokeStart": "s:np0", "strokeEnd": "s:np1"} if text else None
        return {"np0": start, "np1": end}, [self._gesture(gesture, "g", sync)] if hands_in_use(gesture) else []

    def _performance(self, performance: Performance, text: str) -> tuple[Marks, list[Element]]:
        """Ties each stroke to the start of its word, and to the end of the word that is nearest to its own end."""
        spans = _word_spans(performance, text)
        ends = [word.end for word in performance.words]
        marks: Marks = {}
        behaviours = []
        for i, gesture in enumerate(performance.gestures):
            if not hands_in_use(gesture):
                continue
            sync = None
            if (first := gesture.word) is not None and 0 <= first < len(spans):
                later = [g.word for g in performance.gestures[i + 1 : i + 2] if g.word is not None and g.word > first]
                last = _nearest(ends, read_timing(gesture).stroke_end, first, min([*later, len(spans)]) - 1)
                marks |= {f"w{first}": spans[first][0], f"e{last}": spans[last][1]}
                sync = {"strokeStart": f"s:w{first}", "strokeEnd": f"s:e{last}"}
            behaviours.append(self._gesture(gesture, gesture_id(performance, i), sync))
        for i, move in enumerate(performance.head):
            head.check(move)
            start = f"{max(move.start, 0):.3f}"
            if move.word is not None and 0 <= move.word < len(spans):
                marks[f"w{move.word}"] = spans[move.word][0]
                start = f"s:w{move.word}"
            behaviours.append(_head(move, f"h{i}", start))
        return marks, behaviours

    def _gesture(self, gesture: Gesture, id: str, sync: dict[str, str] | None) -> Element:
        strokes, timing = read_strokes(gesture), read_timing(gesture)
        if sync is None:  # the realizer must be free to choose how long it prepares, or it drops the gesture or hangs
            stroke_s = max(timing.stroke_end - timing.stroke_start, SHORTEST_STROKE_S)
            start = round(max(timing.stroke_start - PREPARATION_S, 0), 3)
            sync = {"start": f"{start:g}", "strokeEnd": f"{id}:strokeStart+{stroke_s:.3f}"}
        name = gesture.name if gesture.kind in ("emblem", "metaphoric") else None
        lexeme = re.sub("[^A-Z0-9]+", "_", (name or gesture.kind).upper())
        element = Element("gesture", {"id": id, "lexeme": lexeme, "mode": MODES[tuple(strokes)]} | sync)
        form = to_murml(strokes, self.handshapes, self.vocabulary)
        SubElement(element, "description", priority="1", type="murmlgesture").append(form)
        return element

    def _line(self, name: str, composition: str, behaviours: list[Element]) -> str:
        """Writes a block with no XML declaration, at which AsapRealizer would hang up."""
        block = Element("bml", xmlns=NAMESPACE, id=name, characterId=_clean(self.character), composition=composition)
        block.extend(behaviours or [Element("wait", id="w", start="0", end="0.01")])  # the schema wants a behaviour
        return tostring(block, encoding="unicode") + "\n"


def xml_id(prefix: str, id: Id | None) -> str:
    """Joins a unique `prefix` to as much of a message's `id` as an XML id may hold."""
    return prefix if id is None else f"{prefix}_{re.sub('[^A-Za-z0-9]', '_', str(id))}"


def gesture_id(message: Gesture | Performance, index: int) -> str:
    """Returns the id of a gesture's behaviour within its block."""
    return f"g{index}" if isinstance(message, Performance) else "g"


def _clean(text: str) -> str:
    return _SPACE_OR_NOT_XML.sub(" ", text).strip()


def _speech(text: str, marks: Marks) -> Element:
    speech = Element("speech", id="s")
    ordered = sorted(marks, key=marks.__getitem__)
    cuts = [*(marks[mark] for mark in ordered), len(text)]
    words = SubElement(speech, "text")
    words.text = text[: cuts[0]]
    for i, mark in enumerate(ordered):
        SubElement(words, "sync", id=mark).tail = text[cuts[i] : cuts[i + 1]]
    return speech


def _head(move: HeadMove, id: str, start: str) -> Element:
    times = {"id": id, "start": start, "end": f"{id}:start+{move.end - move.start:.3f}"}
    if move.kind == "gaze":
        turn, nod = head.gaze_angles(move)
        offset = GAZE_OFFSETS[round(math.atan2(nod, turn) / (math.pi / 4))]
        degrees = f"{min(math.degrees(math.hypot(turn, nod)), 90):.0f}"
        return Element("gaze", times, target=GAZE_TARGET, influence="HEAD", offsetDirection=offset, offsetAngle=degrees)
    amount = f"{min(USUAL_AMOUNT * abs(move.amount), 1):.2f}"
    if move.kind == "tilt":
        return Element("head", times, lexeme="TILT_LEFT" if move.amount > 0 else "TILT_RIGHT", amount=amount)
    return Element("head", times, lexeme=move.kind.upper(), amount=amount, repetition=str(head.cycles(move)))


def _word_spans(performance: Performance, text: str) -> list[tuple[int, int]]:
    """Finds where each word lies in the spoken text. Words said otherwise, such as "$4M", share what lies between."""
    places = [found.span() for found in re.finditer(r"\S+", text)]
    if not places:
        return []
    said, written = [_letters(text[slice(*place)]) for place in places], [_letters(w.word) for w in performance.words]
    spans = []
    for _, first, stop, low, high in SequenceMatcher(None, written, said, autojunk=False).get_opcodes():
        bounds = [low + (high - low) * i // max(stop - first, 1) for i in range(stop - first + 1)]
        for start, end in pairwise(bounds):
            start = min(start, len(places) - 1)
            spans.append((places[start][0], places[max(start, end - 1)][1]))
    return spans


def _letters(word: str) -> str:
    return re.sub(r"\W", "", word).casefold()


def _nearest(times: list[float], time: float, low: int, high: int) -> int:
    """Returns the index, from `low` to `high`, of the rising time that is nearest to `time`."""
    after = bisect_left(times, time, low, high)
    return min(max(after - 1, low), after, key=lambda i: abs(times[i] - time))


def _affiliate(words: str, name: str | None) -> tuple[int, int]:
    """Returns the span that names the referent or its last word, from the article on, or else the whole text."""
    named = (name or "").split()
    for noun in (" ".join(named), *named[-1:]) if named else ():
        phrase = rf"(?:{_ARTICLE}(?:(?!{_ARTICLE})\S{{1,40}} ){{0,3}})?(?<!\w){re.escape(noun)}\w*"
        if found := re.search(phrase, words, re.IGNORECASE):
            return found.span()
    return 0, len(words)
