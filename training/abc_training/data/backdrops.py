"""Compose sign-free rooms from photos and drawn furniture."""

import math

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.sim.artwork.canvas import DISC, Canvas, rectangle
from abc_training.data.labels import BACKGROUND
from abc_training.data.sprites import Sprite
from abc_training.data.styles import any_colour

_TILE, _CUT_OUT = 128, 48


class Backdrops:
    """Collages of sharp photos and of small tiles, with a floor, frames and lane lines on them."""

    def __init__(self, photos: list[Picture], tiles: Array | None = None) -> None:
        self.photos, self._tiles = photos, tiles

    def make(self, side: int, rng: np.random.Generator) -> Picture:
        picture = self._piece(side, side, rng)
        for _ in range(rng.integers(0, 3)):
            width, height = rng.integers(side // 5, side, 2).tolist()
            x, y = rng.integers(side - width + 1), rng.integers(side - height + 1)
            picture[y : y + height, x : x + width] = self._piece(width, height, rng)
        if rng.random() < 0.3:
            _frames(picture, rng)
        if rng.random() < 0.3:
            _floor(picture, rng)
        elif rng.random() < 0.15:
            _shiny_floor(picture, rng)
        for _ in range(rng.integers(0, 4)):
            ends = rng.integers(-40, side + 40, (2, 2), np.int32)
            cv2.polylines(
                picture, [ends], False, any_colour(rng), int(rng.integers(1, 9)), cv2.LINE_AA
            )
        return picture

    def cut_out(self, rng: np.random.Generator) -> Sprite:
        """Cut a shape out of the clutter. Without these, being pasted would give a sign away."""
        canvas, kind = Canvas(_CUT_OUT), rng.integers(4)
        if kind == 0:
            outline = DISC * (rng.uniform(0.4, 1), 1)
        elif kind == 1:
            outline = rectangle(rng.uniform(0.3, 1), 1, rng.uniform(0, 0.3))
        else:
            outline = DISC[:-1:4] * rng.uniform(0.35, 1, (8, 1))
        canvas.fill(outline[:, ::-1] if rng.random() < 0.3 else outline, (255, 255, 255))
        side = int(rng.integers(12, 90))
        piece = cv2.resize(self._piece(side, side, rng), (_CUT_OUT, _CUT_OUT))
        pixels = cv2.multiply(cv2.cvtColor(piece, cv2.COLOR_BGR2BGRA), canvas.pixels, scale=1 / 255)
        return Sprite(BACKGROUND, pixels)

    def _piece(self, width: int, height: int, rng: np.random.Generator) -> Picture:
        kind = rng.random()
        if kind < 0.1:
            wall = rng.uniform(15, 250) + rng.normal(0, 9, (3, 3, 1)) + rng.normal(0, 7, 3)
            return cv2.resize(wall.clip(0, 255).astype(np.uint8), (width, height))
        if kind < 0.33 and self._tiles is not None:
            zoom = (1, 1, 1, 1.5, 2, 3)[rng.integers(6)]
            count = math.ceil(max(width, height) / zoom / self._tiles.shape[1])
            tiles = self._tiles[rng.integers(len(self._tiles), size=(count, count))]
            source = tiles.swapaxes(1, 2).reshape(count * tiles.shape[2], -1, 3)
        else:
            source = self.photos[rng.integers(len(self.photos))]
            zoom = max(
                math.exp(rng.uniform(-0.7, 0.35)), width / source.shape[1], height / source.shape[0]
            )
        across, down = int(width / zoom), int(height / zoom)
        x, y = rng.integers(source.shape[1] - across + 1), rng.integers(source.shape[0] - down + 1)
        piece = cv2.resize(source[y : y + down, x : x + across], (width, height))
        if rng.random() < 0.5:
            piece = cv2.flip(piece, int(rng.integers(-1, 2)))
        return cv2.transform(piece, _recolouring(rng))


def drawn_clutter(rng: np.random.Generator, count: int, side: int = _TILE) -> list[Picture]:
    """Draw pictures of overlapping shapes of all sizes, which is roughly what photos are like."""
    pictures = []
    for _ in range(count):
        palette = np.array([any_colour(rng) for _ in range(5)])
        palette += (palette.mean(axis=1, keepdims=True) - palette) * rng.uniform(0, 0.9)
        picture = np.full((side, side, 3), palette[0], np.uint8)
        shapes = int(rng.integers(4, 70) * (side / _TILE) ** 2 * 2)
        extents = np.sort(3 / rng.uniform(0.04, 1, shapes))[::-1, None] * rng.uniform(
            0.2, 2, (shapes, 2)
        )
        colours = palette[rng.integers(5, size=shapes)] * rng.uniform(0.4, 1.3, (shapes, 1))
        places = rng.uniform(0, side, (shapes, 2))
        for place, extent, colour in zip(
            places.tolist(), extents.tolist(), colours.tolist(), strict=True
        ):
            outline = place, extent, rng.uniform(0, 180) * (rng.random() < 0.5)
            if rng.random() < 0.35:
                cv2.ellipse(picture, outline, colour, cv2.FILLED, cv2.LINE_AA)
            else:
                corners = cv2.boxPoints(outline).round().astype(np.int32)
                cv2.fillConvexPoly(picture, corners, colour, cv2.LINE_AA)
        light = sum(
            cv2.resize(rng.normal(0, rng.uniform(0, 0.15), (cells, cells)), (side, side))
            for cells in (3, side // 10, side // 3)
        )
        pictures.append((picture * np.exp(np.atleast_3d(light))).clip(0, 255).astype(np.uint8))
    return pictures


def _recolouring(rng: np.random.Generator) -> Array:
    """Return a colour matrix that may swap the hues, drain them, and change the contrast."""
    matrix = np.eye(3)[rng.permutation(3)] if rng.random() < 0.35 else np.eye(3)
    saturation = rng.uniform(0.1, 1) if rng.random() < 0.4 else rng.uniform(0.9, 1.3)
    gain = math.exp(rng.normal(0, 0.3))
    matrix = gain * (saturation * matrix + (1 - saturation) / 3)
    return np.column_stack([matrix, np.full(3, rng.normal(0, 18))])


def _frames(picture: Picture, rng: np.random.Generator) -> None:
    """Draw the bars of windows, shelves or railings."""
    colour, width = any_colour(rng), int(rng.integers(1, 7))
    x, y = rng.integers(-60, len(picture) - 40, 2).tolist()
    xs, ys = (start + np.arange(rng.integers(2, 8)) * rng.integers(8, 55) for start in (x, y))
    bars = [[(at, ys[0]), (at, ys[-1])] for at in xs] + [[(xs[0], at), (xs[-1], at)] for at in ys]
    skewed = np.array(bars) @ (np.eye(2) + rng.normal(0, 0.07, (2, 2)))
    cv2.polylines(picture, skewed.astype(np.int32), False, colour, width, cv2.LINE_AA)


def _shiny_floor(picture: Picture, rng: np.random.Generator) -> None:
    """Mirror the room below a pale edge. A red thing and its image then resemble no entry."""
    edge = int(rng.integers(len(picture) // 2, len(picture) - 20))
    image = picture[edge - 1 :: -1][: len(picture) - edge]
    picture[edge:] = cv2.blur(image, (2, int(rng.integers(1, 8)))) * rng.uniform(0.45, 0.95)
    picture[edge : edge + rng.integers(0, 7)] = rng.uniform(110, 240)


def _floor(picture: Picture, rng: np.random.Generator) -> None:
    """Lay a track's floor, with lines, dashes and zebra stripes that run to the horizon."""
    side = len(picture)
    floor = picture[rng.integers(side // 3, side - 20) :]
    dark, pale = (rng.uniform(25, 110),) * 3, (rng.uniform(170, 250),) * 3
    ground, paint = (dark, pale) if rng.random() < 0.7 else (pale, dark)
    floor[:] = cv2.add(floor // 10, (*ground, 0))
    vanishing = np.array([rng.uniform(0, side), -rng.uniform(5, 60)])
    for _ in range(rng.integers(1, 5)):
        x, width = rng.uniform(-side, 2 * side), rng.uniform(6, 40)
        near, far = (1, 0) if rng.random() < 0.5 else np.sort(rng.uniform(0.1, 1, 2))[::-1]
        for repeat in range(1 if far == 0 else rng.integers(1, 8)):
            feet = np.array([(x, len(floor)), (x + width, len(floor))]) + (2 * width * repeat, 0)
            rays = feet - vanishing
            stripe = vanishing + np.vstack([rays * near, rays[::-1] * far])
            cv2.fillConvexPoly(floor, stripe.astype(np.int32), paint, cv2.LINE_AA)
