"""A gesture's form in MURML, as AsapRealizer reads it."""

from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from agent.animation.handshapes import Handshapes, Vocabulary
from agent.animation.strokes import Stroke
from agent.arrays import Array
from agent.body.geometry import crosses, lengths, units
from agent.body.rig import Side

NAMESPACE = "http://www.techfak.uni-bielefeld.de/ags/soa/murml"
BETWEEN_SHOULDERS = np.array([0, 0.4, 0])  # MURML measures from the lower spine
TOLERANCE_M = 0.006
MAX_TURN_STEPS, TURN_STEP = 8, np.radians(45)

Values = dict[str, str]


def to_murml(strokes: dict[Side, Stroke], handshapes: Handshapes, vocabulary: Vocabulary) -> Element:
    """Returns a `murmlgesture`. Both arms are written out, because `symmetrical` does not mirror curves."""
    root = Element("murmlgesture", xmlns=NAMESPACE)
    parallel = SubElement(SubElement(root, "murml-description"), "parallel")
    for side, stroke in strokes.items():
        path = stroke.position + BETWEEN_SHOULDERS
        moves = list(_segments(path)) if lengths(path - path[0]).max() > TOLERANCE_M else []
        keys = _turning_points(stroke)
        shapes = [name for name, _ in groupby(handshapes[name].names[vocabulary] for name in stroke.handshapes)]
        slots = {
            "HandShape": (shapes[0], [{"end": shape} for shape in shapes[1:]]),
            "PalmOrientation": (_numbers(stroke.palm[0]), _turns(stroke.palm[keys])),
            "ExtFingerOrientation": (_numbers(stroke.fingers[0]), _turns(stroke.fingers[keys])),
            "HandLocation": (_numbers(path[0]), moves),
        }
        for slot, (first, elements) in slots.items():
            if not elements:
                SubElement(parallel, "static", scope=f"{side}_arm", slot=slot, value=first)
                continue
            elements[0] = {"start": first} | elements[0]
            dynamic = SubElement(parallel, "dynamic", scope=f"{side}_arm", slot=slot)
            for values in elements:
                element = SubElement(dynamic, "dynamicElement", type="curve" if "normal" in values else "linear")
                for kind, value in values.items():
                    SubElement(element, "value", type=kind, name=value)
    return root


def _segments(path: Array) -> Iterator[Values]:
    """Yields straight lines and arcs of up to half a circle, split where the path strays furthest from its chord."""
    chord = path[-1] - path[0]
    along = ((path - path[0]) @ units(chord)).clip(0, lengths(chord))
    aside = path - path[0] - np.outer(along, units(chord))
    furthest = int(lengths(aside).round(4).argmax())
    if lengths(aside[furthest]) <= TOLERANCE_M:
        yield {"end": _numbers(path[-1])}
    elif arc := _arc(path, units(aside[furthest]), float(lengths(aside[furthest]))):
        yield {"end": _numbers(path[-1])} | arc
    else:
        yield from _segments(path[: furthest + 1])
        yield from _segments(path[furthest:])


def _arc(path: Array, bulge: Array, height: float) -> Values | None:
    """Fits an arc to a path, if one fits.

    The realizer's curve passes `extent` chords from the chord's thirds, towards chord x normal for a RightC.
    """
    chord = path[-1] - path[0]
    length = float(lengths(chord))
    if not 0 < height <= 0.52 * length:
        return None
    radius = length**2 / (8 * height) + height / 2
    normal = crosses(bulge, chord / length)
    points = np.concatenate([path, (path[1:] + path[:-1]) / 2])  # midpoints tell a corner from an arc
    spokes = points - ((path[0] + path[-1]) / 2 + (height - radius) * bulge)
    if np.hypot(lengths(spokes) - radius, spokes @ normal).max() > TOLERANCE_M:
        return None
    extent = (np.sqrt(radius**2 - length**2 / 36) - radius + height) / length
    flip = normal @ (0.01, 0.1, 1) < 0  # mirrored arms share a normal, and differ in shape
    shape = "LeftC" if flip else "RightC"
    return {"normal": _numbers(-normal if flip else normal), "shape": shape, "extent": f"{extent:.3f}"}


def _turning_points(stroke: Stroke) -> list[int]:
    """Picks waypoints that follow the hand's turning, if it turns. They are evenly spaced, as the realizer's are."""
    turned = np.maximum(lengths(np.diff(stroke.palm, axis=0)), lengths(np.diff(stroke.fingers, axis=0))).sum()
    if turned < np.radians(3):
        return []
    steps = min(int(turned / TURN_STEP) + 1, MAX_TURN_STEPS, len(stroke.t) - 1)
    return [round(step * (len(stroke.t) - 1) / steps) for step in range(steps + 1)]


def _turns(directions: Array) -> list[Values]:
    return [{"start": _numbers(directions[i - 1]), "end": _numbers(directions[i])} for i in range(1, len(directions))]


def _numbers(vector: Array) -> str:
    """Writes fixed-point numbers, since the realizer's parser refuses an exponent."""
    return " ".join(f"{value:z.3f}" for value in vector.tolist())
