"""Draw the rectangular signs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from abc_perception.sim.artwork import pictograms
from abc_perception.sim.artwork.canvas import DISC, Canvas, Colour, rectangle
from abc_perception.sim.artwork.lettering import write
from abc_perception.sim.artwork.pictograms import draw_strokes, mirrored, moved
from abc_perception.sim.artwork.style import Style


def blank_plate(canvas: Canvas, face: Colour, style: Style, half_width: float = 1) -> None:
    """Paint a plate with round corners and, in most styles, a white rim."""
    corner, rim = style.one_of(0.12, 0.05, 0.3, 0.4) * half_width, style.rim * 0.7
    if rim and not style.sometimes(0.3):
        canvas.fill(rectangle(half_width, 1, corner), style.white)
        canvas.fill(rectangle(half_width - rim, 1 - rim, corner), face)
    else:
        canvas.fill(rectangle(half_width, 1, corner), face)


def strike_out(canvas: Canvas, style: Style, reach: float) -> None:
    """Paint the band of thin diagonal lines that ends a restriction."""
    half_width = style.between(0.08, 0.14)
    for shift in np.linspace(-half_width, half_width, style.one_of(5, 4, 3)):
        path = np.array([reach, -reach, -reach, reach]) + shift
        canvas.line(path.clip(-0.96, 0.96), style.between(0.02, 0.05), style.black)


def _parking(canvas: Canvas, style: Style) -> None:
    blank_plate(canvas, style.blue, style)
    write(
        canvas,
        'P',
        width=style.between(0.85, 1.2),
        height=style.between(1.15, 1.55),
        stroke=style.between(0.17, 0.31),
        colour=style.white,
        centre=(style.between(0, 0.12), 0),
        typeface=style.typeface,
    )


def _crosswalk(canvas: Canvas, style: Style) -> None:
    blank_plate(canvas, style.blue, style)
    size = style.between(0.76, 0.9)
    canvas.fill(np.array([(0, -0.98), (1, 0.86), (-1, 0.86)]) * size, style.white)
    walker = moved(pictograms.WALKER, 0, style.between(0.02, 0.14), size * style.between(1.3, 1.7))
    flip = mirrored if style.sometimes(0.5) else list
    draw_strokes(canvas, flip(walker), style.black, style.between(0.8, 1.4))
    count = style.one_of(5, 4, 5, 3, 0)
    for x in np.linspace(-0.68, 0.68, count):
        half = style.between(0.3, 0.45) / count
        stripe = [0.76 * x - half, 0.45, 0.76 * x + half, 0.45, x + half, 0.78, x - half, 0.78]
        canvas.fill(np.array(stripe) * size, style.black)


def _one_way(canvas: Canvas, style: Style) -> None:
    blank_plate(canvas, style.blue, style)
    shaft, head, neck = (
        style.between(0.1, 0.22),
        style.between(0.34, 0.54),
        style.between(-0.25, 0.05),
    )
    reach = style.between(0.7, 0.86)
    half = np.array([(0, -reach), (head, neck), (shaft, neck), (shaft, reach)])
    canvas.fill(np.vstack([half, half[::-1] * (-1, 1)]), style.white)


def _motorway(canvas: Canvas, style: Style, *, ends: bool) -> None:
    half_width = style.one_of(0.7, 0.7, 0.8, 1)
    blank_plate(canvas, style.one_of(style.green, style.green, style.blue), style, half_width)
    scale = np.array([half_width * style.between(0.9, 1.08), style.between(0.88, 1.02)])
    strokes = [(0.0, np.reshape(path, (-1, 2)) * scale) for _, path in pictograms.MOTORWAY]
    draw_strokes(canvas, list(strokes), style.white)
    if ends:
        _red_bar(canvas, style, half_width)


def _expressway(canvas: Canvas, style: Style, *, ends: bool) -> None:
    blank_plate(canvas, style.blue, style)
    size = style.between(0.85, 1.1)
    draw_strokes(canvas, moved(pictograms.CAR_FRONT, 0, 0, size), style.white)
    for x in (-0.58, 0.58):
        canvas.dot(x * size, 0.05 * size, 0.1 * size, style.blue)
    if ends:
        _red_bar(canvas, style, 1)


def _red_bar(canvas: Canvas, style: Style, half_width: float) -> None:
    x, y = half_width - 0.1, style.between(0.76, 0.9)
    canvas.line([x, -y, -x, y], style.between(0.11, 0.22), style.red)


def _sharp_turn(canvas: Canvas, style: Style, *, direction: int) -> None:
    count = style.one_of(1, 1, 3, 3, 2)
    half = 1 / count
    ground, ink = (style.red, style.white) if style.sometimes(0.2) else (style.white, style.red)
    canvas.fill(rectangle(1, half, 0.04), ground)
    tip = style.between(0.8, 1)
    depth = tip * style.between(0.85, 1.05)
    chevron = [
        (tip, 0),
        (tip - depth, 1),
        (-tip, 1),
        (depth - tip, 0),
        (-tip, -1),
        (tip - depth, -1),
    ]
    for index in range(count):
        centre = (2 * index + 1) * half - 1
        canvas.fill(np.array(chevron) * (direction * half, half) + (centre, 0), ink)


def _end_zone(canvas: Canvas, style: Style) -> None:
    canvas.fill(rectangle(1, 1, 0.1), style.white)
    edge = rectangle(0.95, 0.95, 0.08)
    canvas.line(np.vstack([edge, edge[:1]]), style.between(0.02, 0.06), style.black)
    grey = (shade := style.between(100, 190), shade, shade)
    canvas.line(DISC * 0.57 + (0, -0.2), 0.16, grey)
    text = partial(write, canvas, colour=grey, typeface=style.typeface)
    number = style.one_of('30', '30', '10', '20', '40', '50', '60', '70', '80', '90')
    text(number, width=0.74, height=0.56, stroke=0.09, centre=(0, -0.2))
    text('ZONE', width=0.95, height=0.28, stroke=0.05, centre=(0, 0.68))
    strike_out(canvas, style, 0.9)


PLATES: dict[str, Callable[[Canvas, Style], None]] = {
    'parking': _parking,
    'crosswalk': _crosswalk,
    'one_way': _one_way,
    'motorway': partial(_motorway, ends=False),
    'end_motorway': partial(_motorway, ends=True),
    'expressway': partial(_expressway, ends=False),
    'end_expressway': partial(_expressway, ends=True),
    'sharp_turn_left': partial(_sharp_turn, direction=-1),
    'sharp_turn_right': partial(_sharp_turn, direction=1),
    'end_zone': _end_zone,
}
