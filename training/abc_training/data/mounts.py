"""What a sign is fixed to, and what stands right behind it."""

from collections.abc import Iterator

import cv2
import numpy as np

from abc_perception.arrays import Array, Box
from abc_perception.sim.artwork.canvas import Canvas, Colour, rectangle
from abc_perception.sim.artwork.style import STANDARD
from abc_perception.sim.artwork.vocabulary import LIGHTS
from abc_training.data.lookalikes import distractor, draw_tag
from abc_training.data.sprites import Sprite
from abc_training.data.styles import any_colour, any_style, any_typeface

Layer = tuple[Array, Box]
"""A BGRA picture, and where it lies in the sprite's coordinates, which run from -1 to 1."""


def mount(sprite: Sprite, rng: np.random.Generator) -> Iterator[Layer]:
    """Yield the layers behind a sprite, the farthest first."""
    if rng.random() < 0.15 and not (behind := distractor(rng)).needs_colour:
        x, y, half = *rng.normal(0, 0.8, 2).tolist(), rng.uniform(1.3, 3)
        yield behind.pixels, (x - half, y - half, x + half, y + half)
    paper = rng.uniform(190, 250)
    material: Colour = ((paper, paper, paper), (0.62 * paper, 0.85 * paper, paper), (25, 25, 25))[
        rng.integers(3)
    ]
    if rng.random() < 0.65:
        half = rng.uniform(0.07, 0.22) if rng.random() < 0.85 else rng.uniform(0.3, 0.8)
        colour = material if rng.random() < 0.6 else any_colour(rng)
        yield _plain(colour), (-half, 0, half, rng.uniform(2, 5))

    kind, is_light = rng.random(), sprite.name in LIGHTS
    if sprite.name.startswith('speed_limit') and kind < 0.2:
        yield _zone_plate(rng), (-1.55, -1.25, 1.55, 1.85)
    elif kind < 0.1 and not is_light:
        half = rng.uniform(1.05, 1.4)
        yield _plain((paper, paper, paper)), (-half, -half, half, 3.3 * half)
        tag = Canvas(48)
        draw_tag(tag, rng, any_style(rng))
        yield tag.pixels, (-half, 1.15 * half, half, 3.15 * half)
    elif kind < 0.22:
        left, top, right, bottom = rng.uniform(1.02, 1.5) + rng.uniform(0, 0.25, 4)
        narrow = 0.55 if is_light else 1
        colour = (paper, paper, paper) if rng.random() < 0.7 else any_colour(rng)
        yield _plain(colour), (-left * narrow, -top, right * narrow, bottom)
    elif kind < 0.45:  # The side of a block, or the paper that was left when cutting it out.
        x, y, half = rng.normal(0, 0.16), rng.normal(0, 0.05), rng.uniform(1, 1.13)
        silhouette = cv2.transform(
            sprite.pixels[..., 3], np.array([*material, 255], np.float32)[:, None] / 255
        )
        yield silhouette, (x - half, y - half, x + half, y + half)
    if is_light and rng.random() < 0.2:  # A roof or a knob.
        half, gap = rng.uniform(0.3, 0.7), rng.uniform(0, 0.2)
        yield _plain(STANDARD.black), (-half, -1.25 - gap, half, -1 - gap)


def _plain(colour: Colour) -> Array:
    return np.full((2, 2, 4), (*colour, 255), np.uint8)


def _zone_plate(rng: np.random.Generator) -> Array:
    canvas, edge = Canvas(96), rectangle(0.95, 0.95, 0.08)
    canvas.fill(rectangle(1, 1, 0.1), STANDARD.white)
    canvas.line(np.vstack([edge, edge[:1]]), 0.04, STANDARD.black)
    canvas.stencil(any_typeface(rng)('ZONE'), (-0.48, 0.54, 0.48, 0.82), STANDARD.black)
    return canvas.pixels
