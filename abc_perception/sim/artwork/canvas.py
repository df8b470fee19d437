"""A square drawing surface with coordinates from -1 to 1, y pointing down."""

from collections.abc import Sequence

import cv2
import numpy as np

from abc_perception.arrays import Array

Colour = tuple[float, float, float]
Points = Sequence[float] | Array
"""x1, y1, x2, y2, ... flat, or N x 2."""

_FRACTION_BITS = 4


def arc(x: float, y: float, rx: float, ry: float, start: float, end: float) -> Array:
    """Return points along an ellipse between two angles, in degrees clockwise from the right."""
    angles = np.radians(np.linspace(start, end, 33))
    return np.stack([x + rx * np.cos(angles), y + ry * np.sin(angles)], axis=1)


class Canvas:
    """Paints anti-aliased shapes into `pixels`, BGRA with the colours multiplied by alpha."""

    def __init__(self, size: int) -> None:
        """Start transparent."""
        self.pixels = np.zeros((size, size, 4), np.uint8)
        self._radius = size / 2

    def fill(self, points: Points, colour: Colour) -> None:
        """Paint a polygon."""
        cv2.fillPoly(
            self.pixels, [self._fixed(points)], (*colour, 255), cv2.LINE_AA, _FRACTION_BITS
        )

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        """Paint a disc."""
        self.fill(arc(x, y, radius, radius, 0, 360), colour)

    def line(self, points: Points, width: float, colour: Colour) -> None:
        """Paint an open path with round ends."""
        thickness = max(round(width * self._radius), 1)
        path = [self._fixed(points)]
        cv2.polylines(
            self.pixels, path, False, (*colour, 255), thickness, cv2.LINE_AA, _FRACTION_BITS
        )

    def arrow(self, points: Points, width: float, colour: Colour) -> None:
        """Paint a path with an arrowhead beyond its last point."""
        path = np.reshape(points, (-1, 2))
        ahead = (path[-1] - path[-2]) / np.linalg.norm(path[-1] - path[-2]) * width
        side = np.array([-ahead[1], ahead[0]]) * 1.5
        base = path[-1] - ahead * 0.4
        self.line(path, width, colour)
        self.fill(np.array([base + side, path[-1] + ahead * 1.8, base - side]), colour)

    def _fixed(self, points: Points) -> Array:
        pixels = (np.reshape(points, (-1, 2)) + 1) * self._radius - 0.5
        return np.asarray(np.round(pixels * 2**_FRACTION_BITS), np.int32)
