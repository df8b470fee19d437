"""Draw signs that the vocabulary lacks, so that the model learns to call them unknown."""

import string

import numpy as np

from abc_perception.sim.artwork import pictograms, signs
from abc_perception.sim.artwork.canvas import DISC, Canvas, Colour, rectangle
from abc_perception.sim.artwork.plates import blank_plate
from abc_perception.sim.artwork.style import Style
from abc_training.data.labels import FOREIGN
from abc_training.data.sprites import SIZE, Sprite
from abc_training.data.styles import any_style, any_typeface

_LETTERS = [letter for letter in string.ascii_uppercase if letter not in 'PIOS']
"""The others could be read as a parking sign, a bar or a digit."""


def foreign_sign(rng: np.random.Generator, *, real: bool = True) -> Sprite:
    """Draw a sign of a usual shape with a symbol that no class has.

    Without `real`, the symbol is nonsense, and so can't be one that a user is teaching.
    """
    canvas, style = Canvas(SIZE), any_style(rng)
    painters = [_odd_warning, _odd_warning, _odd_disc, _odd_plate]
    if real:
        painters += [
            _other_limit,
            _struck_out,
            _struck_out,
            _yellow_diamond,
            _yellow_diamond,
            _american_limit,
        ]
    painters[rng.integers(len(painters))](canvas, rng, style)
    return Sprite(FOREIGN, canvas.pixels)


def scrawl(
    canvas: Canvas,
    rng: np.random.Generator,
    colour: Colour,
    half: float,
    *,
    y: float = 0,
    longest: int = 3,
) -> None:
    """Write up to `longest` random letters, over twice the width `half`."""
    text = ''.join(_LETTERS[i] for i in rng.integers(len(_LETTERS), size=rng.integers(longest) + 1))
    half_height = half * min(1.3 / len(text), 1)
    half_width = half * (0.8 if len(text) == 1 else 1)
    box = -half_width, y - half_height, half_width, y + half_height
    canvas.stencil(any_typeface(rng)(text), box, colour)


def _odd_symbol(
    canvas: Canvas, rng: np.random.Generator, colour: Colour, half: float, y: float = 0
) -> None:
    if rng.random() < 0.45:
        scrawl(canvas, rng, colour, half, y=y)
        return
    for _ in range(rng.integers(2, 4)):
        points = rng.integers(-1, 2, (2, 2)) * half + (0, y)
        canvas.line(points, half * rng.uniform(0.2, 0.45), colour)
    canvas.line([-half, y + rng.uniform(-half, half), half, y], half * 0.3, colour)


def _odd_warning(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    signs.blank_sign(canvas, signs.TRIANGLE, style.red, style.white, style)
    _odd_symbol(canvas, rng, style.black, rng.uniform(0.2, 0.3), 0.35)


def _odd_disc(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    prohibits = style.red, style.white, style.black
    edge, face, ink = style.one_of(prohibits, (style.blue, style.blue, style.white))
    signs.blank_sign(canvas, DISC, edge, face, style)
    _odd_symbol(canvas, rng, ink, rng.uniform(0.35, 0.5))


def _odd_plate(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    blank_plate(
        canvas, style.one_of(style.blue, style.blue, style.green), style, style.one_of(1, 0.7)
    )
    _odd_symbol(canvas, rng, style.white, rng.uniform(0.4, 0.6))


def _other_limit(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    signs.blank_sign(canvas, DISC, style.red, style.white, style)
    signs.draw_number(
        canvas, style.one_of('5', '15', '25', '35', '45', '7', '110', '130'), style, style.black
    )


def _struck_out(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    """Draw no parking, no stopping, or a forbidden turn."""
    face = style.one_of(style.blue, style.white)
    signs.blank_sign(canvas, DISC, style.red, face, style)
    if face is style.white:
        width, path = pictograms.ARROWS[style.one_of('turn_right', 'turn_left', 'ahead_only')][0]
        canvas.arrow(np.multiply(path, 0.75), width * 0.8, style.black)
    canvas.line([-0.55, -0.55, 0.55, 0.55], 0.17, style.red)
    if face is style.blue and style.sometimes(0.5):
        canvas.line([0.55, -0.55, -0.55, 0.55], 0.17, style.red)


def _yellow_diamond(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    canvas.fill(signs.DIAMOND, style.yellow)
    canvas.line(np.vstack([signs.DIAMOND, signs.DIAMOND[:1]]) * 0.92, 0.035, style.black)
    if style.sometimes(0.25):  # Signals ahead.
        canvas.fill(rectangle(0.19, 0.55, 0.05), style.black)
        for y, colour in ((-0.35, style.red), (0, style.yellow), (0.35, style.green)):
            canvas.dot(0, y, 0.14, colour)
    elif style.sometimes(0.5):
        for width, path in style.one_of(*(arrow for arrow in pictograms.ARROWS.values() if arrow)):
            canvas.arrow(np.multiply(path, 0.7), width * 0.7, style.black)
    else:
        _odd_symbol(canvas, rng, style.black, 0.38)


def _american_limit(canvas: Canvas, rng: np.random.Generator, style: Style) -> None:
    canvas.fill(rectangle(0.8, 1, 0.1), style.white)
    typeface = any_typeface(rng)
    canvas.stencil(typeface('SPEED'), (-0.6, -0.82, 0.6, -0.52), style.black)
    canvas.stencil(typeface('LIMIT'), (-0.5, -0.4, 0.5, -0.1), style.black)
    canvas.stencil(typeface(str(5 * rng.integers(2, 14))), (-0.58, 0.08, 0.58, 0.82), style.black)
