"""Draw the 43 GTSRB signs as they look when printed."""

from dataclasses import dataclass

import numpy as np

from abc_perception.arrays import Array
from abc_perception.sim.artwork import pictograms
from abc_perception.sim.artwork.canvas import Canvas, Colour, arc
from abc_perception.sim.artwork.lettering import write

CLASS_COUNT = 43
SPEED_LIMITS = {0: 20, 1: 30, 2: 50, 3: 60, 4: 70, 5: 80, 7: 100, 8: 120}
PRIORITY_ROAD, YIELD, STOP, NO_VEHICLES, NO_LORRIES, NO_ENTRY, SIGNALS = 12, 13, 14, 15, 16, 17, 26
_END_OF_80, _END_OF_ALL = 6, 32
_END_OF_OVERTAKING = {41: 9, 42: 10}

DISC = arc(0, 0, 1, 1, 0, 360)
TRIANGLE = np.array([(-0.05, -1), (0.05, -1), (1, 0.9), (0.95, 1), (-0.95, 1), (-1, 0.9)])
DIAMOND = np.array([(0.0, -1), (1, 0), (0, 1), (-1, 0)])
OCTAGON = arc(0, 0, 1.082, 1.082, 22.5, 382.5)[:-1:4]


@dataclass(frozen=True)
class Style:
    """What differs between one maker's signs and another's. Colours are BGR."""

    red: Colour = (35, 30, 205)
    blue: Colour = (175, 85, 10)
    yellow: Colour = (20, 195, 250)
    white: Colour = (245, 245, 245)
    black: Colour = (25, 25, 25)
    rim: float = 0.04
    """Width of the white edge, as a share of the radius."""
    band: float = 0.23
    """Width of the red ring or border."""
    stroke: float = 0.12
    lettering: float = 1.0
    """Height of the letters against the standard's."""
    spread: float = 1.0
    """Width of the word STOP against the standard's."""


STANDARD = Style()


def outline(class_id: int) -> Array:
    """Return the sign's edge in canvas coordinates."""
    if class_id in pictograms.WARNINGS:
        return TRIANGLE
    return {PRIORITY_ROAD: DIAMOND, YIELD: -TRIANGLE, STOP: OCTAGON}.get(class_id, DISC)


def blank_sign(shape: Array, edge: Colour, face: Colour, style: Style, size: int) -> Canvas:
    """Draw a plate with a white rim, a coloured border and a face to put a symbol on."""
    canvas = Canvas(size)
    centre = np.unique(shape.round(6), axis=0).mean(axis=0)
    band = style.band * (1.3 if len(shape) == len(TRIANGLE) else 1)
    for inset, colour in ((0, style.white), (style.rim, edge), (style.rim + band, face)):
        canvas.fill((shape - centre) * (1 - inset) + centre, colour)
    return canvas


def draw_strokes(canvas: Canvas, strokes: list[pictograms.Stroke], colour: Colour) -> None:
    """Paint a pictogram."""
    for width, path in strokes:
        if width:
            canvas.line(path, width, colour)
        else:
            canvas.fill(path, colour)


def draw_number(canvas: Canvas, number: int, style: Style) -> None:
    """Paint a speed limit's digits."""
    text = str(number)
    width, height = (0.45, 0.98, 1.2)[len(text) - 1], 0.76 * style.lettering
    write(canvas, text, width=width, height=height, stroke=style.stroke, colour=style.black)


def draw_sign(class_id: int, style: Style = STANDARD, size: int = 128) -> Array:
    """Return the sign as size x size BGRA, with the colours multiplied by alpha."""
    if class_id in pictograms.ARROWS:
        edge = face = style.blue
    elif class_id in (STOP, NO_ENTRY):
        edge = face = style.red
    elif class_id in (PRIORITY_ROAD, _END_OF_80, _END_OF_ALL, *_END_OF_OVERTAKING):
        edge = face = style.white
    else:
        edge, face = style.red, style.white
    canvas = blank_sign(outline(class_id), edge, face, style, size)
    _draw_symbol(canvas, class_id, style)
    return canvas.pixels


def _draw_symbol(canvas: Canvas, class_id: int, style: Style) -> None:
    if class_id in SPEED_LIMITS:
        draw_number(canvas, SPEED_LIMITS[class_id], style)
    elif class_id in pictograms.OVERTAKING:
        draw_strokes(canvas, pictograms.OVERTAKING[class_id], style.red)
        draw_strokes(canvas, pictograms.OVERTAKEN, style.black)
    elif class_id == SIGNALS:
        for y, colour in ((0.0, style.red), (0.26, style.yellow), (0.52, (70, 150, 20))):
            canvas.dot(0, y, 0.115, colour)
    elif class_id in pictograms.WARNINGS:
        draw_strokes(canvas, pictograms.WARNINGS[class_id], style.black)
    elif class_id in pictograms.ARROWS:
        for width, path in pictograms.ARROWS[class_id]:
            canvas.arrow(path, width, style.white)
    elif class_id == PRIORITY_ROAD:
        canvas.line(np.vstack([DIAMOND, DIAMOND[:1]]) * 0.96, 0.02, style.black)
        canvas.fill(DIAMOND * (0.86 - style.band), style.black)
        canvas.fill(DIAMOND * (0.83 - style.band), style.yellow)
    elif class_id == STOP:
        width, height = (1.64 - 1.7 * style.rim) * style.spread, 0.68 * style.lettering**1.5
        write(
            canvas,
            'STOP',
            width=width,
            height=height,
            stroke=style.stroke * 0.85 * style.lettering,
            colour=style.white,
        )
    elif class_id == NO_LORRIES:
        draw_strokes(canvas, pictograms.LORRY_SIDE, style.black)
    elif class_id == NO_ENTRY:
        x, y = 0.84 - style.rim, style.band * 0.75
        canvas.fill([-x, -y, x, -y, x, y, -x, y], style.white)
    elif class_id not in (YIELD, NO_VEHICLES):
        _draw_derestriction(canvas, class_id, style)


def _draw_derestriction(canvas: Canvas, class_id: int, style: Style) -> None:
    grey = (110, 110, 110)
    if class_id == _END_OF_80:
        write(canvas, '80', width=1.15, height=0.9, stroke=style.stroke, colour=grey)
    elif class_id in _END_OF_OVERTAKING:
        vehicles = pictograms.OVERTAKING[_END_OF_OVERTAKING[class_id]] + pictograms.OVERTAKEN
        draw_strokes(canvas, vehicles, grey)
    canvas.line(DISC * 0.96, 0.03, style.black)
    for shift in np.linspace(-0.11, 0.11, 5):
        canvas.line(np.array([0.66, -0.66, -0.66, 0.66]) + shift, 0.03, style.black)
