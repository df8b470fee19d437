"""Draw any sign or light of the vocabulary as it looks when printed."""

from dataclasses import replace

import cv2
import numpy as np

from abc_perception.arrays import Array
from abc_perception.sim.artwork import pictograms
from abc_perception.sim.artwork.canvas import DISC, Canvas, Colour, arc, rectangle
from abc_perception.sim.artwork.lettering import write
from abc_perception.sim.artwork.lights import draw_light, mixed
from abc_perception.sim.artwork.pictograms import Stroke, draw_strokes, mirrored, moved
from abc_perception.sim.artwork.plates import PLATES, strike_out
from abc_perception.sim.artwork.style import STANDARD, Style
from abc_perception.sim.artwork.vocabulary import LABELS as LABELS
from abc_perception.sim.artwork.vocabulary import LIGHTS

CLASS_COUNT = len(LABELS)
STOP = LABELS.index('stop')

TRIANGLE = np.array([(-0.05, -1), (0.05, -1), (1, 0.9), (0.95, 1), (-0.95, 1), (-1, 0.9)])
DIAMOND = np.array([(0.0, -1), (1, 0), (0, 1), (-1, 0)])
OCTAGON = arc(0, 0, 1.082, 1.082, 22.5, 382.5)[:-1:4]
_FACE_EITHER_WAY = ('road_works', 'pedestrians', 'children', 'cyclists', 'wild_animals')


def draw_sign(class_id: int, style: Style = STANDARD, size: int = 128) -> Array:
    """Return the sign as size x size BGRA, with the colours multiplied by alpha."""
    canvas, label = Canvas(size), LABELS[class_id]
    if label in LIGHTS:
        draw_light(canvas, label, style)
    elif label in PLATES:
        PLATES[label](canvas, style)
    elif label in pictograms.WARNINGS:
        _warning(canvas, label, style)
    elif label in pictograms.ARROWS:
        _mandatory(canvas, label, style)
    elif label.startswith('end_'):
        _derestriction(canvas, label, style)
    elif label in _UNIQUE:
        _UNIQUE[label](canvas, style)
    else:
        _prohibition(canvas, label, style)
    return canvas.pixels


def outline(label: str) -> Array:
    """Return the edge of a sign that is no rectangle."""
    if label in pictograms.WARNINGS:
        return TRIANGLE
    return {'priority_road': DIAMOND, 'yield': -TRIANGLE, 'stop': OCTAGON}.get(label, DISC)


def blank_sign(canvas: Canvas, shape: Array, edge: Colour, face: Colour, style: Style) -> None:
    """Paint a white rim, a coloured border and a face to put a symbol on."""
    is_triangle = len(shape) == len(TRIANGLE)
    centre = shape.mean(axis=0) if is_triangle else 0
    band = style.band * (1.3 if is_triangle else 1)
    layers = [(0.0, style.white)] if style.rim else []
    for inset, colour in (*layers, (style.rim, edge), (style.rim + band, face)):
        canvas.fill((shape - centre) * (1 - inset) + centre, colour)


def draw_number(canvas: Canvas, number: str, style: Style, colour: Colour) -> None:
    """Paint a speed limit's digits."""
    write(
        canvas,
        number,
        width=(0.45, 0.98, 1.2)[len(number) - 1] * style.between(0.92, 1.08),
        height=0.76 * max(style.lettering, 0.8),
        stroke=max(style.stroke, 0.08),
        colour=colour,
        typeface=style.typeface,
    )


def _varied(strokes: list[Stroke], style: Style) -> list[Stroke]:
    shift = style.between(-0.03, 0.03), style.between(-0.04, 0.04)
    return moved(strokes, *shift, style.between(0.9, 1.1))


def _warning(canvas: Canvas, label: str, style: Style) -> None:
    face = style.yellow if style.sometimes(0.07) else style.white
    blank_sign(canvas, TRIANGLE, style.red, face, style)
    strokes = _varied(pictograms.WARNINGS[label], style)
    if label in _FACE_EITHER_WAY and style.sometimes(0.3):
        strokes = mirrored(strokes)
    draw_strokes(canvas, strokes, style.black, style.between(0.75, 1.25))
    if label == 'traffic_signals':
        for y, colour in ((0.0, style.red), (0.26, style.yellow), (0.52, (70, 150, 20))):
            canvas.dot(0, y, 0.115, colour)
    elif label == 'roundabout_ahead':
        radius, turn = style.between(0.22, 0.29), style.one_of(0, 60) + style.between(-15, 15)
        width, sweep = style.between(0.05, 0.1), style.one_of(-65, -65, 65)
        for start in (75 + turn, 195 + turn, 315 + turn):
            path = arc(0, 0.33, radius, radius, start, start + sweep)
            canvas.arrow(path, width, style.black, head=0.07)
    elif label == 'tunnel':
        mouth = moved(pictograms.WARNINGS[label], 0, style.between(0.2, 0.26), 0.62)
        draw_strokes(canvas, mouth, face)
        if style.sometimes(0.5):
            draw_strokes(canvas, moved(pictograms.WARNINGS[label], 0, 0.32, 0.48), style.black)
    elif label in ('uphill', 'downhill'):
        _gradient(canvas, style, 1 if label == 'uphill' else -1)


def _gradient(canvas: Canvas, style: Style, direction: int) -> None:
    """Write a percentage along the slope."""
    size = len(canvas.pixels)
    text = Canvas(size)
    number = style.one_of('10', '10', '12', '8')
    write(text, number, width=0.28, height=0.22, stroke=0.04, colour=(0, 0, 0), centre=(-0.1, 0))
    draw_strokes(text, pictograms.PERCENT, (0, 0, 0))
    turn: Array = cv2.getRotationMatrix2D((size / 2, size / 2), 29 * direction, 1)
    turn[:, 2] += np.array([-0.04 * direction, 0.19]) * size / 2
    canvas.stencil(
        cv2.warpAffine(text.pixels, turn, (size, size))[..., 3], (-1, -1, 1, 1), style.black
    )


def _mandatory(canvas: Canvas, label: str, style: Style) -> None:
    blank_sign(canvas, DISC, style.blue, style.blue, style)
    strokes = pictograms.ARROWS[label]
    if label == 'roundabout':
        radius, turn = style.between(0.48, 0.62), style.between(-60, 60)
        sweep = style.between(62, 88)
        starts = (75 + turn, 195 + turn, 315 + turn)
        radius *= 1.15 if style.sometimes(0.4) else 1
        strokes = [(0.14, arc(0, 0, radius, radius, start, start - sweep)) for start in starts]
    elif label in pictograms.OTHER_ARROWS:
        strokes = style.one_of(strokes, strokes, *pictograms.OTHER_ARROWS[label])
    weight, barbed = style.between(0.55, 1.35), style.sometimes(0.35)
    for width, path in moved(strokes, 0, 0, style.between(0.9, 1.1) * (1 - style.rim / 2)):
        canvas.arrow(path, width * weight, style.white, head=width, barbed=barbed)


def _derestriction(canvas: Canvas, label: str, style: Style) -> None:
    blank_sign(canvas, DISC, style.white, style.white, style)
    grey = (shade := style.between(60, 160), shade, shade)
    if label == 'end_speed_limit_80':
        draw_number(canvas, '80', style, grey)
    elif vehicle := pictograms.OVERTAKING.get(label.removeprefix('end_')):
        draw_strokes(canvas, _varied(vehicle + pictograms.OVERTAKEN, style), grey)
    canvas.line(DISC * 0.96, 0.03, style.black)
    strike_out(canvas, style, 0.66)


def _prohibition(canvas: Canvas, label: str, style: Style) -> None:
    blank_sign(canvas, DISC, style.red, style.white, style)
    if label.startswith('speed_limit_'):
        draw_number(canvas, label.removeprefix('speed_limit_'), style, style.black)
    elif label in pictograms.OVERTAKING:
        draw_strokes(canvas, _varied(pictograms.OVERTAKING[label], style), style.red)
        draw_strokes(canvas, _varied(pictograms.OVERTAKEN, style), style.black)
    elif label == 'no_lorries':
        draw_strokes(canvas, _varied(pictograms.LORRY_SIDE, style), style.black)
    elif label == 'give_way_to_oncoming':
        x, width, barbed = style.between(0.25, 0.32), style.between(0.1, 0.17), style.sometimes(0.5)
        canvas.arrow([-x, -0.38, -x, 0.22], width, style.black, head=0.14, barbed=barbed)
        canvas.arrow([x, 0.38, x, -0.22], width, style.red, head=0.14, barbed=barbed)


def _priority_road(canvas: Canvas, style: Style) -> None:
    canvas.fill(DIAMOND, style.white)
    edge = np.vstack([DIAMOND, DIAMOND[:1]]) * 0.96
    canvas.line(edge, style.between(0.01, 0.06), style.black)
    size = style.between(0.5, 0.72)
    canvas.fill(DIAMOND * (size + style.between(0, 0.06)), style.black)
    canvas.fill(DIAMOND * size, style.yellow)


def _yield(canvas: Canvas, style: Style) -> None:
    face = style.yellow if style.sometimes(0.05) else style.white
    if style.sometimes(0.25):  # A thin, pale border.
        red = mixed(style.red, style.white, style.between(0, 0.35))
        style = replace(style, band=style.between(0.08, 0.16), red=red)
    if style.typeface and style.sometimes(0.25):  # As in America and in Duckietown.
        blank_sign(canvas, -TRIANGLE, style.red, style.red, style)
        canvas.fill((-TRIANGLE + (0, 0.3)) * style.between(0.42, 0.6) - (0, 0.3), face)
        canvas.stencil(style.typeface('YIELD'), (-0.32, -0.58, 0.32, -0.36), style.red)
    else:
        blank_sign(canvas, -TRIANGLE, style.red, face, style)


def _stop(canvas: Canvas, style: Style) -> None:
    blank_sign(canvas, DISC if style.sometimes(0.17) else OCTAGON, style.red, style.red, style)
    if style.sometimes(0.12):
        canvas.fill(OCTAGON, style.red)
        canvas.line(np.vstack([OCTAGON, OCTAGON[:1]]) * 0.9, 0.05, style.white)
    if style.typeface and style.sometimes(0.08):  # In two languages.
        other = style.one_of('ARRET', 'ALTO', 'PARE', 'DUR', 'HALT')
        words = style.one_of((other, 'STOP'), ('STOP', other))
        half_width, height = style.between(0.55, 0.7), style.between(0.38, 0.52)
        for word, top in zip(words, (-0.06 - height, 0.06), strict=True):
            box = -half_width, top, half_width, top + height
            canvas.stencil(style.typeface(word), box, style.white)
        return
    write(
        canvas,
        'STOP',
        width=(1.64 - 1.7 * style.rim) * style.spread,
        height=0.68 * style.lettering**1.5,
        stroke=style.stroke * 0.85 * style.lettering,
        colour=style.white,
        typeface=style.typeface,
    )


def _no_entry(canvas: Canvas, style: Style) -> None:
    blank_sign(canvas, DISC, style.red, style.red, style)
    half_width = (0.84 - style.rim) * style.between(0.8, 1.04)
    half_height = style.between(0.11, 0.26)
    canvas.fill(rectangle(half_width, half_height), style.white)
    if style.typeface and half_height > 0.16 and style.sometimes(0.25):  # As in AutoRace.
        words = style.typeface(style.one_of('NO ENTRY', 'DO NOT ENTER', 'DO NOT', 'CLOSED'))
        x, y = half_width * style.between(0.6, 0.9), half_height * style.between(0.45, 0.7)
        canvas.stencil(words, (-x, -y, x, y), style.black)
    if style.typeface and style.sometimes(0.15):
        canvas.stencil(style.typeface('DO NOT'), (-0.55, -0.56, 0.55, -0.3), style.white)
        canvas.stencil(style.typeface('ENTER'), (-0.5, 0.3, 0.5, 0.56), style.white)


_UNIQUE = {'priority_road': _priority_road, 'yield': _yield, 'stop': _stop, 'no_entry': _no_entry}
