"""Random inks, proportions and typefaces, as different printers and toy makers choose them."""

from functools import lru_cache, partial
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from abc_perception.arrays import Array
from abc_perception.sim.artwork.canvas import Colour
from abc_perception.sim.artwork.lettering import Typeface
from abc_perception.sim.artwork.style import Style

_FONTS = Path(matplotlib.get_data_path(), 'fonts', 'ttf')
_FACES = (
    ('DejaVuSans-Bold.ttf', 0),
    ('DejaVuSans-Bold.ttf', 0),
    ('DejaVuSans.ttf', 0),
    ('DejaVuSans.ttf', 1),
    ('cmss10.ttf', 0),
    ('cmss10.ttf', 1),
    ('cmss10.ttf', 2),
)
"""Fonts that come with matplotlib, and by how many pixels their lines are thickened."""


def any_colour(rng: np.random.Generator) -> Colour:
    """Pick a colour, with reds and greys as likely as all the others."""
    kind = rng.integers(3)
    if kind == 0:
        grey = rng.uniform(0, 255)
        return grey, grey, grey
    return (
        _ink(rng, (0, 0, 0), (255, 255, 255))
        if kind == 1
        else _ink(rng, (0, 0, 130), (90, 80, 255))
    )


def any_typeface(rng: np.random.Generator) -> Typeface:
    return partial(_lettering, *_FACES[rng.integers(len(_FACES))])


def any_style(rng: np.random.Generator) -> Style:
    fade, paper, dark = rng.uniform(0, 65), rng.uniform(205, 245), rng.uniform(0, 55)
    blue, green = rng.uniform(95, 255), rng.uniform(70, 170)
    return Style(
        red=_ink(rng, (0.7 * fade, fade, 140 + fade / 2), (fade + 55, fade + 25, 255)),
        blue=_ink(rng, (blue, 0.03 * blue, 0), (blue, 0.68 * blue, 0.42 * blue)),
        yellow=_ink(rng, (0, 155, 205), (110, 230, 255)),
        green=_ink(rng, (0.35 * green, green, 0), (0.95 * green, green, 0.5 * green)),
        white=_ink(rng, (paper - 15, paper - 5, paper), (paper + 10, paper + 10, paper + 10)),
        black=(dark, dark, dark),
        rim=rng.uniform(0, 0.16) if rng.random() < 0.7 else 0,
        band=rng.uniform(0.14, 0.29),
        stroke=rng.uniform(0.06, 0.16),
        lettering=rng.uniform(0.66, 1.12),
        spread=rng.uniform(0.84, 1.08),
        typeface=any_typeface(rng) if rng.random() < 0.6 else None,
        rng=rng,
    )


def _ink(rng: np.random.Generator, low: Colour, high: Colour) -> Colour:
    blue, green, red = (a + (b - a) * rng.random() for a, b in zip(low, high, strict=True))
    return blue, green, red


@lru_cache(maxsize=4096)
def _lettering(font_file: str, thickening: int, text: str) -> Array:
    page = Image.new('L', (60 * len(text) + 20, 80))
    ImageDraw.Draw(page).text((8, 8), text, 255, _font(font_file), stroke_width=thickening)
    mask = np.asarray(page)
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width].copy()


@lru_cache
def _font(file: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FONTS / file, 44, layout_engine=ImageFont.Layout.BASIC)
