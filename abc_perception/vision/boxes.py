"""Geometry of axis-aligned boxes."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

import numpy as np

from abc_perception.arrays import Array, Box, Boxes

_SAME_THING_IOU = 0.45
_LEAST_WIDTH = 0.7
"""A box's place is as uncertain as if it were this share of its height wide, however narrow."""


class _HasBox(Protocol):
    @property
    def box(self) -> Box: ...


Boxed = TypeVar('Boxed', bound=_HasBox)


def sizes(boxes: Boxes) -> Array:
    """Return each box's width and height."""
    return boxes[:, 2:] - boxes[:, :2]


def centres(boxes: Boxes) -> Array:
    """Return each box's centre as x, y."""
    return np.asarray((boxes[:, :2] + boxes[:, 2:]) / 2)


def areas(boxes: Boxes) -> Array:
    """Return each box's area."""
    return np.asarray((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]))


def intersections(first: Boxes, second: Boxes) -> Array:
    """Return the area shared by every pair, with a row for each box of `first`."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    extent = np.maximum(high - low, 0)
    return np.asarray(extent[..., 0] * extent[..., 1])


def iou(first: Boxes, second: Boxes) -> Array:
    """Return intersection over union for every pair, with a row for each box of `first`."""
    shared = intersections(first, second)
    return np.asarray(shared / (areas(first)[:, None] + areas(second) - shared + 1e-9))


def share_inside(box: Box, other: Box) -> float:
    """Return how much of the box's area lies in the other."""
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return max(width, 0) * max(height, 0) / ((box[2] - box[0]) * (box[3] - box[1]))


def has_centre_in(box: Box, other: Box) -> bool:
    """Whether the box's centre lies in the other."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return other[0] <= x <= other[2] and other[1] <= y <= other[3]


def is_part_of(box: Box, other: Box) -> bool:
    """Whether the box lies mostly inside a larger one, as a digit does in its sign."""
    if box[0] >= other[2] or other[0] >= box[2] or box[1] >= other[3] or other[1] >= box[3]:
        return False  # Nearly every pair in a crowded frame.
    share = share_inside(box, other)
    return share > 0.8 and share > share_inside(other, box)


def overlap(box: Box, other: Box) -> float:
    """Return the intersection over union of two boxes."""
    if box[0] >= other[2] or other[0] >= box[2] or box[1] >= other[3] or other[1] >= box[3]:
        return 0
    return 1 / (1 / share_inside(box, other) + 1 / share_inside(other, box) - 1)


def coincide(box: Box, other: Box) -> bool:
    """Whether two boxes overlap so far that they show one thing."""
    return overlap(box, other) > _SAME_THING_IOU


def share_a_centre(box: Box, other: Box) -> bool:
    """Two signs never stand so close, but one sign's boxes may overlap too little to coincide."""
    return coincide(box, other) or (
        has_centre_in(box, _widened(other)) and has_centre_in(other, _widened(box))
    )


def _widened(box: Box) -> Box:
    spare = max(_LEAST_WIDTH * (box[3] - box[1]) - (box[2] - box[0]), 0) / 2
    return box[0] - spare, box[1], box[2] + spare, box[3]


def distinct(things: Iterable[Boxed]) -> list[Boxed]:
    """Drop each thing whose box coincides with that of an earlier one."""
    kept: list[Boxed] = []
    for thing in things:
        box = thing.box
        if not any(coincide(box, other.box) for other in kept):
            kept.append(thing)
    return kept
