"""Collect the classifier's material: what the proposer finds, labelled sign or background."""

from collections.abc import Iterator

import cv2
import numpy as np
from tqdm import tqdm

from abc_perception.arrays import Array, Boxes
from abc_perception.vision.boxes import iou, share_inside, sizes
from abc_perception.vision.crops import cut_crops
from abc_perception.vision.proposer import propose
from abc_perception.vision.runtime import Network
from abc_training.data.camera_faults import degrade
from abc_training.data.labels import AMBIGUOUS, BACKGROUND, FOREIGN
from abc_training.data.scenes import Scene, SceneMaker
from abc_training.scratch.recipe import MiningRecipe

CROP_MARGIN = 0.1
"""GTSRB's own border around a sign."""
SMALLEST_LEGIBLE = 14
STORED_SIZE = 48
"""Larger than the network's input, so that augmentation doesn't blur."""


def mine(
    proposer: Network,
    maker: SceneMaker,
    recipe: MiningRecipe,
    rng: np.random.Generator,
    *,
    size: int,
) -> tuple[Array, Array]:
    """Return crops and their labels, from the road frames and from composed scenes."""
    crops, labels = [], []
    total = recipe.road_passes * len(maker.roads) + recipe.scenes
    scenes = _scenes(maker, recipe, rng)
    for scene in tqdm(scenes, 'mining', total, leave=False, disable=None):
        boxes, _ = propose(proposer, scene.picture, threshold=recipe.threshold)
        found = label_candidates(boxes, scene)
        # Look-alikes count even where the proposer passed them over: another frame's may not be.
        is_lookalike = np.isin(scene.labels, (BACKGROUND, FOREIGN))
        boxes = np.vstack([boxes[found != AMBIGUOUS], scene.boxes[is_lookalike]])
        labels += [found[found != AMBIGUOUS], scene.labels[is_lookalike]]
        crops.append(cut_crops(scene.picture, boxes.tolist(), size=size, margin=CROP_MARGIN))
    return np.concatenate(crops), np.concatenate(labels)


def label_candidates(candidates: Boxes, scene: Scene) -> Array:
    """Give a box its sign's label if it fits well, and BACKGROUND if it clearly doesn't."""
    labels = np.full(len(candidates), BACKGROUND)
    is_sign = scene.labels != BACKGROUND
    boxes = scene.boxes[is_sign]
    if len(boxes):
        overlap = iou(candidates, boxes)
        best = overlap.argmax(axis=1)
        visible = np.array(
            [share_inside(box, (0, 0, *scene.picture.shape[1::-1])) for box in boxes]
        )
        legible = (visible > 0.85) & (sizes(boxes).max(axis=1) >= SMALLEST_LEGIBLE)
        labels[overlap.max(axis=1) > 0.2] = AMBIGUOUS
        fits = (overlap.max(axis=1) > 0.55) & legible[best]
        labels[fits] = scene.labels[is_sign][best[fits]]
    return labels


def _scenes(maker: SceneMaker, recipe: MiningRecipe, rng: np.random.Generator) -> Iterator[Scene]:
    for road in maker.roads:
        yield road
        for number in range(1, recipe.road_passes):
            scene = _turned_and_recoloured(road, rng) if number % 2 == 0 else road
            scale = float(np.exp(rng.uniform(-0.5, 0.35)))
            picture = cv2.resize(scene.picture, None, fx=scale, fy=scale)
            yield Scene(degrade(picture, rng), scene.boxes * scale, scene.labels)
    for _ in range(recipe.scenes):
        yield maker.make(rng)


def _turned_and_recoloured(road: Scene, rng: np.random.Generator) -> Scene:
    """Turn a frame on its side or its head, and often its foliage red: real texture, new shapes."""
    picture, boxes = road.picture, road.boxes
    if rng.random() < 0.5:
        picture, boxes = cv2.transpose(picture), boxes[:, [1, 0, 3, 2]]
    else:
        picture, boxes = cv2.flip(picture, 0), boxes[:, [0, 3, 2, 1]] * (1, -1, 1, -1)
        boxes[:, 1::2] += len(picture)
    order = ([0, 1, 2], [0, 2, 1], [2, 1, 0])[rng.integers(3)]
    return Scene(np.ascontiguousarray(picture[..., order]), boxes, np.full(len(boxes), AMBIGUOUS))
