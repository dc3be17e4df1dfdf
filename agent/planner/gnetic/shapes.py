"""The editable tables of what shapes look like, and of what handshapes can stand for."""

from dataclasses import dataclass
from pathlib import Path

from agent import models
from agent.errors import UserError
from agent.messages.gestures import Vector
from agent.planner.datafiles import by_name, read_rows, read_values
from agent.tables import Row

IMAGE_FEATURES = {
    "profile": ("round", "straight"),
    "outline": ("closed", "open", "peak", "corner", "line"),
    "body": ("thin", "flat", "solid"),
}

# A feature structure: each feature's possible values. A feature that is left out may have any.
Image = dict[str, frozenset[str]]


@dataclass(frozen=True)
class Shape:
    image: Image
    extents: dict[str | None, Vector]  # typical ones, by main axis


def load_shapes(model: Path | None) -> dict[str, Shape]:
    sizes = {None: "extents", "x": "along_x", "y": "along_y", "z": "along_z"}
    rows = read_rows(models.find(model, "shapes.csv"), ["shape", "extents"], [*IMAGE_FEATURES, *sizes.values()])
    return {
        name: Shape(_image(row), {axis: _extents(row, column) for axis, column in sizes.items()})
        for name, row in by_name(rows, "shape").items()
    }


def load_handshapes(model: Path | None) -> dict[str, Image]:
    rows = read_rows(models.find(model, "depictions.csv"), ["handshape"], IMAGE_FEATURES)
    return {name: _image(row) for name, row in by_name(rows, "handshape").items()}


def _image(row: Row) -> Image:
    return {
        feature: read_values(row.place, feature, row.cells[feature], allowed)
        for feature, allowed in IMAGE_FEATURES.items()
        if row.cells.get(feature)
    }


def _extents(row: Row, column: str) -> Vector:
    column = column if row.cells.get(column) else "extents"
    sizes = [Row(row.place, {column: size.strip()}).number(column) for size in row.cells[column].lower().split("x")]
    if len(sizes) != 3 or min(sizes) <= 0:
        raise UserError(f"{row.place}: write `{column}` as width x height x depth in metres, such as 2 x 3 x 0.5")
    return sizes[0], sizes[1], sizes[2]
