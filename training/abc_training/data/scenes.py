"""Compose labelled scenes: real and drawn signs, and their look-alikes, on roads and clutter."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from abc_perception.arrays import Array, Boxes, Picture
from abc_perception.vision.boxes import centres, intersections, sizes
from abc_training.data.camera_faults import degrade
from abc_training.data.lookalikes import any_colour

Sprites = Callable[[np.random.Generator], tuple[int, Array]]
"""Picks a label, and a square BGRA picture of it with the colours multiplied by alpha."""

SIDE = 256
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)


@dataclass(frozen=True)
class Scene:
    """A picture, and a class id, FOREIGN or BACKGROUND (a look-alike) for each box."""

    picture: Picture
    boxes: Boxes
    labels: Array


class SceneMaker:
    """Makes any number of scenes from real frames, tiles of clutter and things to paste."""

    def __init__(self, roads: list[Scene], clutter: Array, sprites: Sprites) -> None:
        """Take the material. There need be no `roads`, which are real frames of any place."""
        self.roads, self._clutter, self._sprite = roads, clutter, sprites

    def make(self, rng: np.random.Generator) -> Scene:
        """Compose one SIDE x SIDE scene."""
        on_road = rng.random() < 0.55 and bool(self.roads)
        scene = self._road(rng) if on_road else self._hall(rng)
        picture, boxes, labels = scene.picture, scene.boxes, scene.labels
        for _ in range(rng.integers(0, 5) if on_road else rng.integers(2, 8)):
            side = np.exp(rng.uniform(*np.log((15, 84) if rng.random() < 0.96 else (84, 220))))
            centre = rng.uniform(0.3 * side, SIDE - 0.3 * side, 2)
            room = np.concatenate([centre - 0.55 * side, centre + 0.55 * side])[None]
            if not intersections(room, boxes).any():
                label, sprite = self._sprite(rng)
                box = _paste(picture, sprite, centre, side, rng)
                boxes, labels = np.vstack([boxes, box]), np.append(labels, label)
        if not on_road or rng.random() < 0.6:
            picture = degrade(picture, rng)
        return Scene(picture, boxes.astype(np.float32), labels)

    def _road(self, rng: np.random.Generator) -> Scene:
        road = self.roads[rng.integers(len(self.roads))]
        extent = np.array(road.picture.shape[1::-1])
        side = min(
            round(SIDE * np.exp(rng.uniform(-0.4, 0.5 if rng.random() < 0.8 else 1.1))), *extent
        )
        corner = rng.uniform(0, extent - side)
        if len(road.boxes) and rng.random() < 0.35:
            corner = rng.choice(centres(road.boxes)) - rng.uniform(0.1, 0.9, 2) * side
        x, y = corner.clip(0, extent - side).astype(int)
        window = road.picture[y : y + side, x : x + side]
        method = cv2.INTER_AREA if side > 1.6 * SIDE else cv2.INTER_LINEAR
        picture = cv2.resize(window, (SIDE, SIDE), interpolation=method)
        return Scene(picture, (road.boxes - (x, y, x, y)) * SIDE / side, road.labels)

    def _hall(self, rng: np.random.Generator) -> Scene:
        count = int(rng.choice([1, 2, 3, 4, 4, 6, 8]))
        tiles = self._clutter[rng.integers(len(self._clutter), size=(count, count))]
        mosaic = tiles.swapaxes(1, 2).reshape(count * tiles.shape[2], -1, 3)
        picture = cv2.resize(mosaic, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        for _ in range(rng.integers(0, 8)):
            x1, y1, x2, y2 = rng.integers(-40, SIDE + 40, 4).tolist()
            if rng.random() < 0.4:
                cv2.rectangle(picture, (x1, y1), (x2, y2), any_colour(rng), cv2.FILLED)
            else:
                cv2.line(
                    picture,
                    (x1, y1),
                    (x2, y2),
                    any_colour(rng),
                    int(rng.integers(1, 12)),
                    cv2.LINE_AA,
                )
        return Scene(picture, np.empty((0, 4)), np.empty(0, int))


def _paste(
    picture: Picture, sprite: Array, centre: Array, side: float, rng: np.random.Generator
) -> Array:
    """Blend a sprite in under perspective and uneven light, and return its box."""
    tilt = rng.normal(0, 0.08)
    turn = np.array([(np.cos(tilt), np.sin(tilt)), (-np.sin(tilt), np.cos(tilt))])
    squeeze = (rng.uniform(0.55, 1) if rng.random() < 0.3 else 1, rng.uniform(0.87, 1))
    quad = centre + (_CORNERS * squeeze + rng.normal(0, 0.04, (4, 2))) @ turn * side / 2

    if rng.random() < 0.5:
        foot = np.round([centre, centre + (0, side * rng.uniform(1, 3))]).astype(np.int32)
        cv2.polylines(
            picture, [foot], False, any_colour(rng), max(round(side / 10), 1), cv2.LINE_AA
        )
    if rng.random() < 0.15:
        card = np.round(centre + (quad - centre) * rng.uniform(1.03, 1.4)).astype(np.int32)
        cv2.fillPoly(picture, [card], (rng.uniform(150, 250),) * 3, cv2.LINE_AA)

    size = max(round(side * 1.2), 8)
    sprite = cv2.resize(sprite, (size, size), interpolation=cv2.INTER_AREA)
    low = np.floor(quad.min(axis=0)).clip(0, SIDE).astype(int)
    high = np.ceil(quad.max(axis=0)).clip(0, SIDE).astype(int)
    source = ((_CORNERS + 1) * size / 2 - 0.5).astype(np.float32)
    warp = cv2.getPerspectiveTransform(source, (quad - low - 0.5).astype(np.float32))
    layer = cv2.warpPerspective(sprite, warp, (high - low).tolist()).astype(np.float32)

    region = picture[low[1] : high[1], low[0] : high[0]]
    light = np.clip((0.35 + region.mean() / 230) * np.exp(rng.normal(0, 0.3)), 0.2, 1.1)
    left, right = light * rng.uniform(0.8, 1.1, 2)
    shade = np.linspace(left, right, layer.shape[1], dtype=np.float32)
    blended = layer[..., :3] * shade[:, None] + region * (1 - layer[..., 3:] / 255)
    region[:] = blended.clip(0, 255)
    x, y, width, height = cv2.boundingRect((layer[..., 3] > 100).astype(np.uint8))
    box = np.array([[x, y, x + width, y + height]]) + (*low, *low)
    return box if sizes(box).all() else np.concatenate([low, high])[None]
