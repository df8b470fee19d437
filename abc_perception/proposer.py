"""Find sign candidates with a small centre-heatmap network on an image pyramid.

The network knows signs of about 7 to 42 pixels. It sees the frame at 1/2, 1/8, 1/32 ... of its
size, which covers everything from 14 pixels up for 7% more work than the first scale alone.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from abc_perception.arrays import Array, Boxes, Picture
from abc_perception.boxes import sizes
from abc_perception.runtime import Network

CELL = 4
"""Network input pixels per heatmap cell."""
BASE_SIZE = 16
"""Box sides are predicted as the logarithm of their ratio to this many input pixels."""

SMALLEST_FRAME = 24
"""No smaller picture is searched."""

_SAME_SIGN_IOU = 0.45
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def halve(picture: Picture) -> Picture:
    """Average each 2x2 block, dropping an odd last row or column."""
    height, width = picture.shape[0] // 2, picture.shape[1] // 2
    even = picture[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def propose(network: Network, frame: Picture, *, threshold: float) -> tuple[Boxes, Array]:
    """Return candidate boxes in the frame's pixels and their scores, best first.

    The network maps 1 x H x W x 3 pixels to 1 x 5 x H/4 x W/4 cells: a logit, the offset of the
    sign's centre in cells as x and y, and its width and height.
    """
    floor = math.log(threshold / max(1 - threshold, 1e-9))
    found = [np.empty((0, 5), np.float32)]
    for scale, picture in pyramid(frame):
        found.append(_peaks(network(picture[None])[0][0], floor, scale))
    candidates = np.concatenate(found)
    boxes, scores = candidates[:, :4], 1 / (1 + np.exp(-candidates[:, 4]))
    rectangles = np.hstack([boxes[:, :2], sizes(boxes)]).tolist()
    kept = cv2.dnn.NMSBoxes(rectangles, scores.tolist(), 0.0, _SAME_SIGN_IOU)
    order = np.asarray(kept, int).ravel()
    return boxes[order], scores[order]


def pyramid(picture: Picture) -> Iterator[tuple[int, Picture]]:
    """Yield each scale's divisor and picture."""
    scale = 1
    while min(picture.shape[:2]) >= SMALLEST_FRAME:
        picture, scale = halve(picture), scale * 2
        if scale.bit_length() % 2 == 0:
            yield scale, picture


def _peaks(maps: Array, floor: float, scale: int) -> Array:
    heat = maps[0]
    cells = np.flatnonzero((heat > floor) & (heat >= cv2.dilate(heat, _NEIGHBOURS)))
    peaks = np.empty((len(cells), 5), np.float32)
    if len(cells):
        rows, columns = np.divmod(cells, heat.shape[1])
        values = maps.reshape(5, -1)[:, cells]
        centre = (values[1:3] + (columns, rows) + 0.5).T * (CELL * scale)
        half = np.exp(values[3:].clip(-1.5, 1.5)).T * (BASE_SIZE * scale / 2)
        peaks[:, :2], peaks[:, 2:4], peaks[:, 4] = centre - half, centre + half, values[0]
    return peaks
