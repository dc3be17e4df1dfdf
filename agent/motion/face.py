"""A face mesh or ARKit weights, reduced to a few measures. The mesh itself goes no further than this module.

A face is one row of `FACE` numbers, with NaN for whatever its source does not give. Recordings and lessons hold these
rows, so an entry of `MESH_MEASURES` or `WEIGHT_MEASURES` is never redefined.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from agent import models
from agent.arrays import Array
from agent.errors import MessageError
from agent.messages.frame import Coordinates, MeshPoint
from agent.motion.kinematics import aimed
from agent.motion.vectors import cross, unit

MESH_SIZES = (468, 478)  # without and with the irises
LEAST_SPAN_PX = 4.0
MAX_WEIGHT = 1.5  # some trackers overshoot 1 a little
WEIGHT_SPREAD = 0.15  # about how far a weight strays while someone talks
FULL_SMILE = 0.7  # the weight `mouthSmile` of a broad smile; the median in posed portraits is 0.63
FOREHEAD_SLOPE = 0.06  # how far the line from the nose's base to the forehead leans back in an upright head


class Span(NamedTuple):
    """How far some points of the mesh lie from others, along the head's axis 0 (left), 1 (up) or 2 (forward)."""

    axis: int
    start: tuple[int, ...]
    end: tuple[int, ...]


# A width is a share of the distance between the eyes' outer corners, and a height of that from the nose's base to the
# forehead. So neither a long face nor a squeezed picture changes them.
MESH_MEASURES = {
    "mouth_width": Span(0, (61,), (291,)),
    "mouth_opening": Span(1, (14,), (13,)),
    "corner_lift": Span(1, (0, 17), (61, 291)),
    "corner_height": Span(1, (33, 263), (61, 291)),
    "upper_lip_height": Span(1, (2,), (0,)),
    "lip_thickness": Span(1, (13, 17), (0, 14)),
    "chin_drop": Span(1, (152,), (2,)),
    "inner_brow_height": Span(1, (133, 362), (107, 336)),
    "outer_brow_height": Span(1, (33, 263), (70, 300)),
    "brow_gap": Span(0, (107,), (336,)),
    "lid_opening": Span(1, (145, 374), (159, 386)),
    "nose_width": Span(0, (129,), (358,)),
}
# ARKit's names. Where it has a left and a right one, the measure is their mean.
WEIGHT_MEASURES = (
    *("mouthSmile", "mouthFrown", "mouthStretch", "mouthPress", "mouthUpperUp", "jawOpen"),
    *("browDown", "browInnerUp", "browOuterUp", "eyeSquint", "eyeWide", "noseSneer"),
)

SMILE = 0  # from 0 to 1
MESH = slice(1, 1 + len(MESH_MEASURES))  # in standard deviations of the training faces
WEIGHTS = slice(MESH.stop, MESH.stop + len(WEIGHT_MEASURES))  # in units of WEIGHT_SPREAD
MEASURES = slice(MESH.start, WEIGHTS.stop)
ROTATION = slice(MEASURES.stop, MEASURES.stop + 4)  # the head's quaternion, from the mesh
FACE = ROTATION.stop

_ACROSS = Span(0, (33, 234), (263, 454))
_UPWARD = Span(1, (2, 129, 358), (10, 109, 338))
_EYE_SPAN = Span(0, (33,), (263,))
_SPANS = [_ACROSS, _UPWARD, _EYE_SPAN, *MESH_MEASURES.values()]
_POINTS = sorted({point for span in _SPANS for point in span.start + span.end})
_DIFFERENCES = np.array(
    [[span.end.count(p) / len(span.end) - span.start.count(p) / len(span.start) for p in _POINTS] for span in _SPANS]
)
_MEASURE_AXES = [span.axis for span in MESH_MEASURES.values()]
_FROM_PICTURE = np.array([1.0, -1.0, -1.0])
_WEIGHT_NAME = re.compile(rf"({'|'.join(WEIGHT_MEASURES)})_?(left|right|l|r)?", re.IGNORECASE)
_WEIGHT_COLUMNS = {name.lower(): column for column, name in enumerate(WEIGHT_MEASURES)}


class SmileManifest(msgspec.Struct):
    """The part `smile` of the shipped models: a logistic regression on the mesh's standardised measures."""

    measures: list[str]
    bias: float


def measure_face(points: Sequence[MeshPoint] | None, weights: Mapping[str, float] | None) -> Array:
    """(FACE,) from a mesh, from weights, or from both. The smile is the mesh's, if there is one."""
    face = np.full(FACE, np.nan)
    if weights:
        means = _mean_weights(weights)
        face[SMILE] = np.minimum(means[WEIGHT_MEASURES.index("mouthSmile")] / FULL_SMILE, 1)
        face[WEIGHTS] = means / WEIGHT_SPREAD
    if points:
        manifest, arrays = _smile_model()
        ratios, face[ROTATION] = measure_mesh(points)
        face[MESH] = (ratios - arrays["means"]) / arrays["spreads"]
        log_odds = face[MESH] @ arrays["weights"] + manifest.bias
        face[SMILE] = 0.5 + 0.5 * math.tanh(log_odds / 2)
    return face


def measure_mesh(points: Sequence[MeshPoint]) -> tuple[Array, Sequence[float]]:
    """The ratios of `MESH_MEASURES`, and the head's rotation, which is none when it looks straight at the camera."""
    if len(points) not in MESH_SIZES:
        raise MessageError(f"`face_points` has {len(points)} points: send all 468 or 478 of MediaPipe's face mesh")
    used = np.array([_coordinates(points[index]) for index in _POINTS], np.float64)
    if not np.abs(used).max() < 1e6:
        raise MessageError("`face_points` holds something that is no pixel: leave it out when no face was found")
    spans = _DIFFERENCES @ used * _FROM_PICTURE
    across, upward, eyes = spans[:3].tolist()
    eye_span, face_height = math.hypot(*eyes), math.hypot(*upward)
    if min(eye_span, face_height) < LEAST_SPAN_PX:
        raise MessageError("`face_points` must be in pixels: multiply x and z by the picture's width, y by its height")
    left = unit(across)
    ahead = unit(cross(left, upward))
    up = unit([rise + FOREHEAD_SLOPE * reach for rise, reach in zip(cross(ahead, left), ahead, strict=True)])
    axes = np.array([left, up, cross(left, up)])
    sizes = np.array([eye_span, face_height])
    return (spans[3:] * axes[_MEASURE_AXES]).sum(1) / sizes[_MEASURE_AXES], aimed(left, up)


@lru_cache(maxsize=1024)
def weight_column(name: str) -> int | None:
    """Where in `WEIGHT_MEASURES` a weight counts. Senders differ in letter case, and some write `_L` for `Left`."""
    found = _WEIGHT_NAME.fullmatch(name)
    return _WEIGHT_COLUMNS[found[1].lower()] if found else None


def _mean_weights(weights: Mapping[str, float]) -> Array:
    totals, counts = [0.0] * len(WEIGHT_MEASURES), [0] * len(WEIGHT_MEASURES)
    for name, weight in weights.items():
        if (column := weight_column(name)) is None:
            continue
        if abs(weight) > MAX_WEIGHT:
            raise MessageError(f"the weight {name} in `face` is {weight:g}: send weights from 0 to 1, not percentages")
        totals[column] += weight
        counts[column] += 1
    means = [total / count if count else math.nan for total, count in zip(totals, counts, strict=True)]
    return np.array(means).clip(0, 1)


def _coordinates(point: MeshPoint) -> Sequence[float | None]:
    return (point.x, point.y, point.z) if isinstance(point, Coordinates) else point


@cache
def _smile_model() -> tuple[SmileManifest, models.Arrays]:
    return models.load(None, "smile", SmileManifest)
