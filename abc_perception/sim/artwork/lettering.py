"""A stroke font for the characters on signs. OpenCV's own fonts differ between its versions."""

from collections.abc import Callable

import numpy as np

from abc_perception.arrays import Array
from abc_perception.sim.artwork.canvas import Canvas, Colour, Points, arc

Typeface = Callable[[str], Array]
"""Turns text into a uint8 mask with no margin."""


def _path(*parts: Points) -> Points:
    return np.concatenate([np.reshape(part, (-1, 2)) for part in parts])


_OVAL = _path(arc(0, -0.45, 1, 0.55, 180, 360), arc(0, 0.45, 1, 0.55, 0, 180), [-1, -0.45])
_SIX = [arc(0, 0.42, 1, 0.58, 0, 360), _path([0.4, -1, -0.85, 0.12])]
_GLYPHS: dict[str, list[Points]] = {
    '0': [_OVAL],
    '1': [[-0.6, -0.6, 0.35, -1, 0.35, 1]],
    '2': [_path(arc(0, -0.5, 0.95, 0.5, 190, 390), [-1, 1, 1, 1])],
    '3': [_path(arc(-0.05, -0.53, 0.92, 0.47, 200, 450), arc(-0.05, 0.47, 1, 0.53, 270, 520))],
    '4': [[0.1, -1, -1, 0.55, 1, 0.55], [0.5, -0.1, 0.5, 1]],
    '5': [_path([0.85, -1, -0.85, -1, -0.85, -0.05], arc(0, 0.38, 1, 0.62, 225, 515))],
    '6': _SIX,
    '7': [[-1, -0.7, -1, -1, 1, -1, -0.3, 1]],
    '8': [arc(0, -0.54, 0.88, 0.46, 0, 360), arc(0, 0.46, 1, 0.54, 0, 360)],
    '9': [-np.asarray(stroke) for stroke in _SIX],
    'S': [_path(arc(0, -0.52, 0.95, 0.48, 335, 110), arc(0, 0.5, 1, 0.5, 290, 515))],
    'T': [[-1, -1, 1, -1], [0, -1, 0, 1]],
    'O': [_OVAL],
    'Z': [[-1, -1, 1, -1, -1, 1, 1, 1]],
    'N': [[-1, 1, -1, -1, 1, 1, 1, -1]],
    'E': [[1, -1, -1, -1, -1, 1, 1, 1], [-1, 0, 0.7, 0]],
    'P': [_path([-0.9, 1, -0.9, -1], arc(0.1, -0.43, 0.9, 0.57, 270, 450), [-0.9, 0.14])],
}


def write(
    canvas: Canvas,
    text: str,
    *,
    width: float,
    height: float,
    stroke: float,
    colour: Colour,
    centre: tuple[float, float] = (0, 0),
    typeface: Typeface | None = None,
) -> None:
    """Fit text into a box. Without a typeface, there are only digits and the letters on signs."""
    x, y = centre
    if typeface:
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        canvas.stencil(typeface(text), box, colour)
        return
    gap = stroke * 0.6
    pitch = (width + gap) / len(text)
    half = np.array([pitch - gap - stroke, height - stroke]) / 2
    for index, character in enumerate(text):
        offset = (x + pitch * (index - (len(text) - 1) / 2), y)
        for path in _GLYPHS[character]:
            canvas.line(np.reshape(path, (-1, 2)) * half + offset, stroke, colour)
