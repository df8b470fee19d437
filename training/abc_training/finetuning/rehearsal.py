"""Scenes that mix a user's signs and hall with drawn old signs, and need no data set."""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.artwork import signs
from abc_perception.vision.boxes import intersections
from abc_training.data.labels import BACKGROUND, FOREIGN
from abc_training.data.lookalikes import any_colour, any_style, distractor, foreign_sign
from abc_training.data.scenes import Scene
from abc_training.finetuning.artwork import cut_out
from abc_training.finetuning.material import Part

_SMALLEST_CUT_OUT = 20
_TILE = 64


class MixedSprites:
    """The user's signs, the old signs as the project draws them, and look-alikes."""

    def __init__(
        self,
        part: Part,
        artwork: list[tuple[int, Array]],
        hierarchy: Hierarchy,
        kept: dict[int, int],
    ) -> None:
        """Cut out the user's signs. `kept` maps the new ids of old classes to GTSRB's."""
        own = defaultdict(list)
        for class_id, picture in (*part.crops, *_boxed_signs(part.frames)):
            own[class_id].append(cut_out(picture))
        drawings = defaultdict(list)
        for class_id, sprite in artwork:
            drawings[class_id].append(sprite)
        # One piece of artwork counts as much as all photos of its class.
        self._own = [*own.items(), *drawings.items()]
        self._places = part.frames + part.empty
        self._kept = list(kept.items())
        odds = np.array([5.0 if hierarchy.levels[-1].urgent[new] else 1.0 for new in kept])
        self._odds = odds / max(odds.sum(), 1)

    def __call__(self, rng: np.random.Generator) -> tuple[int, Array]:
        """Pick a label and its sprite."""
        kind = rng.random()
        if kind < 0.25 and self._own:
            class_id, sprites = self._own[rng.integers(len(self._own))]
            return class_id, sprites[rng.integers(len(sprites))]
        if kind < 0.7 and self._kept:
            class_id, old_id = self._kept[rng.choice(len(self._kept), p=self._odds)]
            return class_id, signs.draw_sign(old_id, any_style(rng), 96)
        if kind < 0.74:
            return FOREIGN, foreign_sign(rng, real=False)
        # Pieces of the hall are pasted too, or a pasted edge would give a sign away.
        if kind < 0.81 and (patch := _patch(self._places, rng)) is not None:
            return BACKGROUND, cut_out(patch)
        return BACKGROUND, distractor(rng, real=False)


def drawn_clutter(rng: np.random.Generator, count: int = 1500) -> Array:
    """Draw tiles of overlapping shapes of all sizes, which is roughly what photos are like."""
    tiles = np.empty((count, _TILE, _TILE, 3), np.uint8)
    for tile in tiles:
        palette = np.array([any_colour(rng) for _ in range(4)])
        palette += (palette.mean(axis=1, keepdims=True) - palette) * rng.uniform(0, 0.9)
        tile[:] = palette[0]
        shapes = int(rng.integers(4, 70))
        extents = np.sort(2 / rng.uniform(0.04, 1, shapes))[::-1, None] * rng.uniform(
            0.2, 2, (shapes, 2)
        )
        colours = palette[rng.integers(4, size=shapes)] * rng.uniform(0.4, 1.3, (shapes, 1))
        places = rng.uniform(0, _TILE, (shapes, 2))
        for place, extent, colour in zip(places.tolist(), extents.tolist(), colours, strict=True):
            outline = place, extent, rng.uniform(0, 180) * (rng.random() < 0.6)
            if rng.random() < 0.4:
                cv2.ellipse(tile, outline, colour.tolist(), cv2.FILLED, cv2.LINE_AA)
            else:
                corners = cv2.boxPoints(outline).round().astype(np.int32)
                cv2.fillConvexPoly(tile, corners, colour.tolist(), cv2.LINE_AA)
        light = sum(
            cv2.resize(rng.normal(0, rng.uniform(0, 0.15), (side, side)), (_TILE, _TILE))
            for side in (3, 12, 48)
        )
        tile[:] = (tile * np.exp(light)[..., None]).clip(0, 255)
    return tiles


def _boxed_signs(frames: list[Scene]) -> Iterator[tuple[int, Picture]]:
    for scene in frames:
        for box, class_id in zip(scene.boxes.round().astype(int), scene.labels, strict=True):
            x1, y1, x2, y2 = box.clip(0).tolist()
            picture = scene.picture[y1:y2, x1:x2]
            if class_id >= 0 and picture.size and max(picture.shape[:2]) >= _SMALLEST_CUT_OUT:
                yield int(class_id), picture


def _patch(places: list[Scene], rng: np.random.Generator) -> Picture | None:
    if not places:
        return None
    scene = places[rng.integers(len(places))]
    extent = np.array(scene.picture.shape[1::-1])
    size = np.minimum(rng.integers(20, 70, 2), extent)
    x, y = corner = rng.integers(extent - size + 1)
    if intersections(np.array([[*corner, *(corner + size)]]), scene.boxes).any():
        return None
    return scene.picture[y : y + size[1], x : x + size[0]]
