"""A square drawing surface with coordinates from -1 to 1, y pointing down."""

from collections.abc import Sequence

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture

Colour = tuple[float, float, float]
Points = Sequence[float] | Array
"""x1, y1, x2, y2, ... flat, or N x 2."""

_FRACTION_BITS = 4
_QUADRANTS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
_ANGLES = np.radians(np.arange(0, 360, 90)[:, None] + np.linspace(0, 90, 6))
_QUARTER_CIRCLES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=2)


def arc(x: float, y: float, rx: float, ry: float, start: float, end: float) -> Array:
    """Return points along an ellipse between two angles, in degrees clockwise from the right."""
    angles = np.radians(np.linspace(start, end, 33))
    return np.stack([x + rx * np.cos(angles), y + ry * np.sin(angles)], axis=1)


DISC = arc(0, 0, 1, 1, 0, 360)


def rectangle(half_width: float, half_height: float, corner: float = 0) -> Array:
    """Return a centred rectangle, whose corners are rounded with the radius `corner`."""
    corner = min(corner, half_width, half_height)
    centres = _QUADRANTS * (half_width - corner, half_height - corner)
    return np.asarray(centres[:, None] + corner * _QUARTER_CIRCLES).reshape(-1, 2)


def blend(region: Picture, layer: Array, light: float | Array = 1) -> None:
    """Paint a BGRA layer of the same size over the region, with its colours scaled by `light`."""
    if region.size:
        matrix = np.eye(3, 4) * np.reshape(light, (-1, 1))
        uncovered = cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(region, uncovered, scale=1 / 255)
        region[:] = cv2.add(behind, cv2.transform(layer, matrix))


class Canvas:
    """Paints anti-aliased shapes into `pixels`, BGRA with the colours multiplied by alpha."""

    def __init__(self, size: int) -> None:
        self.pixels: Array = np.zeros((size, size, 4), np.uint8)
        self._radius = size / 2

    def fill(self, points: Points, colour: Colour) -> None:
        """Paint a polygon."""
        cv2.fillPoly(
            self.pixels, [self._fixed(points)], (*colour, 255), cv2.LINE_AA, _FRACTION_BITS
        )

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        """Paint a disc."""
        self.fill(DISC * radius + (x, y), colour)

    def line(self, points: Points, width: float, colour: Colour) -> None:
        """Paint an open path with round ends."""
        thickness = max(round(width * self._radius), 1)
        path = [self._fixed(points)]
        cv2.polylines(
            self.pixels, path, False, (*colour, 255), thickness, cv2.LINE_AA, _FRACTION_BITS
        )

    def arrow(
        self, points: Points, width: float, colour: Colour, *, head: float = 0, barbed: bool = False
    ) -> None:
        """Paint a path with an arrowhead at its last point, for a shaft as wide as `head`."""
        path = np.reshape(points, (-1, 2))
        ahead = (path[-1] - path[-2]) / np.linalg.norm(path[-1] - path[-2]) * (head or width)
        side = np.array([-ahead[1], ahead[0]]) * 1.5
        base, tip = path[-1] - ahead * 0.4, path[-1] + ahead * 1.8
        self.line(path, width, colour)
        if barbed:
            self.line([*path[-1], *(tip - ahead * 0.7)], width, colour)
            self.line(np.array([base + side, tip - ahead * 0.5, base - side]), width * 0.85, colour)
        else:
            self.fill(np.array([base + side, tip, base - side]), colour)

    def stencil(self, mask: Array, box: Sequence[float], colour: Colour) -> None:
        """Paint through a uint8 mask that is stretched over the box x1, y1, x2, y2."""
        x1, y1, x2, y2 = (round((min(max(value, -1), 1) + 1) * self._radius) for value in box)
        if x2 > x1 and y2 > y1:
            cover = cv2.resize(mask, (x2 - x1, y2 - y1), interpolation=cv2.INTER_AREA)[..., None]
            region = self.pixels[y1:y2, x1:x2]
            region[:] = region + (np.array((*colour, 255), np.float32) - region) * (
                cover / np.float32(255)
            )

    def _fixed(self, points: Points) -> Array:
        pixels = (np.reshape(points, (-1, 2)) + 1) * self._radius - 0.5
        return np.asarray(np.round(pixels * 2**_FRACTION_BITS), np.int32)
