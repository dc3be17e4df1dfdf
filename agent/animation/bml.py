"""BML 1.0 blocks: the words, and the gesture tied to them by speech marks."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from agent.animation.murml import to_murml
from agent.animation.strokes import read_strokes
from agent.messages.gestures import Gesture

NAMESPACE = "http://www.bml-initiative.org/bml/bml-1.0"
MODES = {("left",): "LEFT_HAND", ("right",): "RIGHT_HAND", ("left", "right"): "BOTH_HANDS"}

_SPACE_OR_NOT_XML = re.compile("[\\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_ARTICLE = r"\b(?:an?|the) "


def to_bml(gesture: Gesture, handshape: str, name: str) -> str:
    """One block on one line. `handshape` is a MURML name."""
    block = Element("bml", xmlns=NAMESPACE, id=name, composition="APPEND")
    words = _SPACE_OR_NOT_XML.sub(" ", gesture.text or "").strip()
    if words:
        start, end = _affiliate(words, gesture.referent.name if gesture.referent else None)
        text = SubElement(SubElement(block, "speech", id="s"), "text")
        text.text = words[:start]
        SubElement(text, "sync", id="np0").tail = words[start:end]
        SubElement(text, "sync", id="np1").tail = words[end:]
    if (strokes := read_strokes(gesture)) and (timing := gesture.timing):
        seconds = {"start": 0, "strokeStart": timing.stroke_start, "strokeEnd": timing.stroke_end}
        seconds |= {"relax": timing.relax, "end": timing.end}
        marks = {"strokeStart": "s:np0", "strokeEnd": "s:np1"} if words else {k: f"{t:.3f}" for k, t in seconds.items()}
        element = SubElement(block, "gesture", {"id": "g", "lexeme": "ICONIC", "mode": MODES[tuple(strokes)]} | marks)
        form = to_murml(strokes, handshape, f"{name}_form")
        SubElement(element, "description", priority="1", type="murmlgesture").append(form)
    return _line(block)


def stop_block(name: str) -> str:
    """A block that replaces whatever is playing with nothing."""
    return _line(Element("bml", xmlns=NAMESPACE, id=name, composition="REPLACE"))


def xml_id(prefix: str, gesture: Gesture) -> str:
    """`prefix`, which makes it unique, and as much of the gesture's `id` as an XML id may hold."""
    return prefix if gesture.id is None else f"{prefix}_{re.sub('[^A-Za-z0-9]', '_', str(gesture.id))}"


def _affiliate(words: str, name: str | None) -> tuple[int, int]:
    """Where a sentence names the referent, from the article on; or else all of it. A "mill wheel" is a wheel too."""
    named = (name or "").split()
    for noun in (" ".join(named), *named[-1:]) if named else ():
        phrase = rf"(?:{_ARTICLE}(?:(?!{_ARTICLE})\S{{1,40}} ){{0,3}})?(?<!\w){re.escape(noun)}\w*"
        if found := re.search(phrase, words, re.IGNORECASE):
            return found.span()
    return 0, len(words)


def _line(block: Element) -> str:
    """With no XML declaration, at which AsapRealizer would hang up."""
    if len(block) == 0:  # the schema wants a behaviour
        SubElement(block, "wait", id="w", start="0", end="0.01")
    return tostring(block, encoding="unicode") + "\n"
