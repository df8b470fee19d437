"""Turn the shapes that labelling tools save into checked boxes."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from abc_perception.arrays import Box

Point = Sequence[float]


def checked_box(values: Iterable[Any]) -> Box:
    """Parse x1, y1, x2, y2 from numbers or text. A decimal comma is fine."""
    values = list(values)
    try:
        x1, y1, x2, y2 = (float(str(value).replace(',', '.')) for value in values)
    except ValueError as error:
        raise ValueError(f'a box needs four numbers, not {values}') from error
    # This also catches shares of the frame, and 1.045 or 1,045 written for 1045.
    if not (x1 + 1 <= x2 and y1 + 1 <= y2 and math.isfinite(x1 + y1 + x2 + y2)):
        raise ValueError(f'a box needs x1 < x2 and y1 < y2, in ungrouped pixels, not {values}')
    return x1, y1, x2, y2


def box_around(points: Iterable[Point]) -> Box:
    """Return the smallest upright box that holds the points."""
    xs, ys = zip(*((float(x), float(y)) for x, y in points), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def box_around_turned(box: Box, degrees: float, pivot: Point) -> Box:
    """Return the upright box around one that is turned clockwise about the pivot."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x in box[::2] for y in box[1::2]]
    return box_around(
        (pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos) for x, y in offsets
    )


def pairs(values: Sequence[float]) -> list[Point]:
    """Group x1, y1, x2, y2, ... into points."""
    return list(zip(values[::2], values[1::2], strict=True))


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """Parse a picture's size. Tools leave it out, or write 0, where they don't know it."""
    try:
        size = round(float(width)), round(float(height))
    except (TypeError, ValueError, OverflowError):
        return None
    return size if min(size) > 0 else None
