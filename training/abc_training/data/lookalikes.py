"""Draw things that resemble signs, so that the model learns what is not urgent."""

import string
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from abc_perception.arrays import Array
from abc_perception.sim.artwork import pictograms, signs
from abc_perception.sim.artwork.canvas import Canvas, Colour, arc
from abc_perception.sim.artwork.lettering import write

_SIZE = 96
_SQUARE = np.array([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])


def any_colour(rng: np.random.Generator) -> Colour:
    """Pick a colour, with reds and greys as likely as all the others."""
    grey = rng.uniform(0, 255)
    blue, green, red = (
        rng.uniform(0, 255, 3),
        rng.uniform((0, 0, 130), (90, 80, 255)),
        np.full(3, grey),
    )[rng.integers(3)].tolist()
    return blue, green, red


def any_style(rng: np.random.Generator) -> signs.Style:
    """Pick inks and proportions, as different printers and toy makers would."""

    def ink(low: Colour, high: Colour) -> Colour:
        blue, green, red = rng.uniform(low, high).tolist()
        return blue, green, red

    fade, paper, dark = rng.uniform(0, 75), rng.uniform(205, 245), rng.uniform(0, 55)
    return signs.Style(
        red=ink((0.7 * fade, fade, 150 + fade / 2), (fade + 35, fade + 25, 255)),
        blue=ink((130, 45, 0), (240, 150, 60)),
        yellow=ink((0, 160, 215), (90, 230, 255)),
        white=ink((paper - 15, paper - 5, paper), (paper + 10, paper + 10, paper + 10)),
        black=(dark, dark, dark),
        rim=rng.uniform(0, 0.17) if rng.random() < 0.8 else 0,
        band=rng.uniform(0.16, 0.29),
        stroke=rng.uniform(0.075, 0.16),
        lettering=rng.uniform(0.66, 1.12),
        spread=rng.uniform(0.84, 1.05),
    )


def foreign_sign(rng: np.random.Generator, *, real: bool = True) -> Array:
    """Draw a sign of a German shape with a symbol that GTSRB lacks, such as a limit of 40.

    Without `real`, the symbol is nonsense, and so can't be one that a user is teaching.
    """
    style, kind = any_style(rng), rng.choice(5 if real else [1, 4])
    if kind == 0:
        canvas = signs.blank_sign(signs.DISC, style.red, style.blue, style, _SIZE)
    else:
        shape = signs.TRIANGLE if kind == 1 else signs.DISC
        canvas = signs.blank_sign(shape, style.red, style.white, style, _SIZE)
    if kind == 1:
        _lettering(canvas, rng, style.black, width=0.6, y=0.35)
    elif kind == 2:
        signs.draw_number(canvas, int(rng.choice([5, 10, 15, 25, 40, 45, 90])), style)
    elif kind == 3:
        width, path = pictograms.ARROWS[int(rng.choice([33, 34, 35]))][0]
        canvas.arrow(np.multiply(path, 0.75), width * 0.8, style.black)
    elif kind == 4:
        _lettering(canvas, rng, style.black, width=1.0)
    if kind in (0, 3):
        canvas.line([-0.55, -0.55, 0.55, 0.55], 0.17, style.red)
        if kind == 0 and rng.random() < 0.5:
            canvas.line([0.55, -0.55, -0.55, 0.55], 0.17, style.red)
    return canvas.pixels


def distractor(rng: np.random.Generator, *, real: bool = True) -> Array:
    """Draw something that is no sign of ours: a panel, lamp, logo, vehicle or scribble.

    With `real`, panels include the signs for parking, a crosswalk and a motorway.
    """
    canvas, panel = Canvas(_SIZE), partial(_panel, real=real)
    painters = (panel, panel, _lamp, _lamp, _logo, _logo, _vehicle, _scribble, _wrong_colour)
    painters[rng.integers(len(painters))](canvas, rng, any_style(rng))
    return canvas.pixels


def _panel(canvas: Canvas, rng: np.random.Generator, style: signs.Style, *, real: bool) -> None:
    face = (style.blue, style.blue, style.white, (70, 140, 10), any_colour(rng))[rng.integers(5)]
    ink = style.black if sum(face) > 480 else style.white
    shape = _SQUARE * (rng.uniform(0.7, 1), 1)
    canvas.fill(shape, ink if rng.random() < 0.3 else style.white)
    canvas.fill(shape * (1 - style.rim), face)
    kind = rng.integers(5) if real else None
    if kind == 0:
        write(canvas, 'P', width=0.85, height=1.3, stroke=0.22, colour=ink)
    elif kind == 1:
        canvas.fill(signs.TRIANGLE * 0.75, style.white)
        signs.draw_strokes(canvas, pictograms.WARNINGS[27], style.black)
    elif kind == 2:
        canvas.line([-0.45, 0.7, -0.12, -0.7], 0.2, ink)
        canvas.line([0.45, 0.7, 0.12, -0.7], 0.2, ink)
        canvas.line([-0.6, 0, 0.6, 0], 0.1, ink)
    elif kind == 3:
        write(canvas, str(rng.integers(10, 99)), width=1.2, height=1, stroke=0.15, colour=ink)
    else:
        _lettering(canvas, rng, ink, width=1.3)


def _lamp(canvas: Canvas, rng: np.random.Generator, style: signs.Style) -> None:
    if rng.random() < 0.35:
        canvas.fill(_SQUARE * (rng.uniform(0.35, 0.6), 1), any_colour(rng))
        for y, colour in ((-0.6, style.red), (0, style.yellow), (0.6, (90, 220, 30))):
            canvas.dot(0, y, 0.27, colour if rng.random() < 0.6 else style.black)
        return
    if rng.random() < 0.4:
        canvas.fill(_SQUARE, style.white if rng.random() < 0.6 else style.black)
    canvas.dot(0, 0, rng.uniform(0.6, 1), style.red)
    if rng.random() < 0.5:
        x, y = rng.uniform(-0.35, 0.35, 2)
        glow = (rng.uniform(80, 255), rng.uniform(170, 255), 255)
        for step in np.linspace(0, 1, 6):
            blue, green, red = np.multiply(style.red, 1 - step) + np.multiply(glow, step)
            canvas.dot(x, y, 0.55 - 0.4 * step, (blue, green, red))


def _logo(canvas: Canvas, rng: np.random.Generator, style: signs.Style) -> None:
    shapes = (signs.DISC, signs.DISC, signs.TRIANGLE, -signs.TRIANGLE, signs.DIAMOND, _SQUARE)
    kind, colour = rng.integers(len(shapes)), any_colour(rng)
    canvas.fill(shapes[kind], colour)
    mark = rng.integers(5)
    if mark == 0:
        canvas.line([0, -0.5, 0, 0.5], 0.25, style.white)
        if rng.random() < 0.6:
            canvas.line([-0.5, 0, 0.5, 0], 0.25, style.white)
    elif mark == 1:
        for x, y in rng.uniform(-0.5, 0.5, (rng.integers(1, 6), 2)):
            canvas.dot(x, y, rng.uniform(0.08, 0.3), any_colour(rng))
    elif mark == 2:
        canvas.line(rng.uniform(-0.55, 0.55, 8), rng.uniform(0.06, 0.2), style.white)
    elif mark == 3:
        _lettering(canvas, rng, style.white, width=0.9, longest=4 if kind > 1 else 1)


def _wrong_colour(canvas: Canvas, rng: np.random.Generator, style: signs.Style) -> None:
    """An urgent sign's shape with no red in it, as pylons, clocks and the backs of signs have."""
    grey = rng.uniform(0, 120)
    ink = (grey + rng.uniform(0, 90), grey + rng.uniform(0, 70), grey)
    if rng.random() < 0.4:
        shape = signs.DISC if rng.random() < 0.4 else -signs.TRIANGLE
        canvas.line(np.vstack([shape, shape[:1]]) * 0.9, rng.uniform(0.05, 0.2), ink)
    else:
        class_id = int(rng.choice([signs.YIELD, signs.YIELD, signs.NO_VEHICLES, signs.NO_ENTRY]))
        canvas.pixels = signs.draw_sign(class_id, replace(style, red=ink), _SIZE)


def _vehicle(canvas: Canvas, rng: np.random.Generator, style: signs.Style) -> None:
    paint = style.red if rng.random() < 0.7 else any_colour(rng)
    roof, waist = rng.uniform(0.5, 0.9), rng.uniform(-0.3, 0.1)
    for x in (-0.7, 0.7):
        canvas.dot(x, 0.75, 0.24, style.black)
    canvas.fill([-roof, -0.9, roof, -0.9, 0.95, waist, 0.95, 0.7, -0.95, 0.7, -0.95, waist], paint)
    window = style.black if rng.random() < 0.6 else style.white
    canvas.fill([0.1 - roof, -0.75, roof - 0.1, -0.75, 0.8, waist, -0.8, waist], window)
    canvas.fill(_SQUARE * (rng.uniform(0.2, 0.5), 0.09) + (0, rng.uniform(0.2, 0.55)), style.white)
    for x in (-0.75, 0.75):
        canvas.dot(x, 0.25, 0.13, any_colour(rng))


def _scribble(canvas: Canvas, rng: np.random.Generator, style: signs.Style) -> None:
    for _ in range(rng.integers(1, 6)):
        colour = (style.red, style.white, any_colour(rng))[rng.integers(3)]
        kind = rng.integers(3)
        if kind == 0:
            canvas.fill(rng.uniform(-1, 1, 2 * rng.integers(3, 6)), colour)
        elif kind == 1:
            canvas.line(
                rng.uniform(-0.9, 0.9, 2 * rng.integers(2, 5)), rng.uniform(0.05, 0.4), colour
            )
        else:
            start = rng.uniform(0, 360)
            rx, ry = rng.uniform(0.3, 0.85, 2)
            canvas.line(arc(0, 0, rx, ry, start, start + rng.uniform(90, 260)), 0.2, colour)


def _lettering(
    canvas: Canvas,
    rng: np.random.Generator,
    colour: Colour,
    *,
    width: float,
    y: float = 0,
    longest: int = 3,
) -> None:
    text = ''.join(rng.choice(list(string.ascii_uppercase), rng.integers(1, longest + 1)))
    font = cv2.FONT_HERSHEY_DUPLEX
    (text_width, text_height), _ = cv2.getTextSize(text, font, 1, 2)
    scale = width * _SIZE / 2 / max(text_width, text_height)
    origin = (
        round((_SIZE - text_width * scale) / 2),
        round((_SIZE * (1 + y) + text_height * scale) / 2),
    )
    mask = np.zeros((_SIZE, _SIZE), np.uint8)
    cv2.putText(mask, text, origin, font, scale, (255,), 3)
    canvas.pixels[cv2.dilate(mask, np.ones((2, 2), np.uint8)) > 127] = (*colour, 255)
