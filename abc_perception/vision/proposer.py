"""Find sign candidates with a small centre-heatmap network on an image pyramid.

The network knows signs of about 7 to 42 pixels. It sees the frame at 1/2, 1/8, 1/32 ... of its
size, which covers everything from 14 pixels up for 7% more work than the first scale alone.
"""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from abc_perception.arrays import Array, Boxes, Picture
from abc_perception.vision.runtime import Network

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
    peaks = [
        peak
        for scale, picture in pyramid(frame)
        for peak in _peaks(network(picture[None])[0][0], floor, scale)
    ]
    if len(peaks) > 1:
        rectangles = [(x1, y1, x2 - x1, y2 - y1) for x1, y1, x2, y2, _ in peaks]
        kept = cv2.dnn.NMSBoxes(rectangles, [peak[4] for peak in peaks], 0.0, _SAME_SIGN_IOU)
        peaks = [peaks[index] for index in np.asarray(kept).ravel().tolist()]
    table = np.array(peaks, np.float32).reshape(-1, 5)
    return table[:, :4], table[:, 4]


def pyramid(picture: Picture) -> Iterator[tuple[int, Picture]]:
    """Yield each scale's divisor and picture."""
    scale = 1
    while min(picture.shape[:2]) >= SMALLEST_FRAME:
        picture, scale = halve(picture), scale * 2
        if scale.bit_length() % 2 == 0:
            yield scale, picture


def _peaks(maps: Array, floor: float, scale: int) -> Iterator[tuple[float, ...]]:
    """Yield x1, y1, x2, y2 and a score. For a handful of peaks, plain Python beats numpy."""
    heat = maps[0]
    highest_near = cv2.dilate(heat, _NEIGHBOURS)
    for cell in ((heat > floor) & (heat >= highest_near)).ravel().nonzero()[0].tolist():
        row, column = divmod(cell, heat.shape[1])
        logit, right, down, *log_sides = maps[:, row, column].tolist()
        x, y = (column + 0.5 + right) * CELL * scale, (row + 0.5 + down) * CELL * scale
        dx, dy = (math.exp(min(max(side, -1.5), 1.5)) * BASE_SIZE * scale / 2 for side in log_sides)
        yield x - dx, y - dy, x + dx, y + dy, 1 / (1 + math.exp(-logit))
