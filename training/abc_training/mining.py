"""Collect the classifier's material: what the proposer really finds, labelled sign or background."""

from collections.abc import Iterator

import cv2
import numpy as np
from tqdm import tqdm

from abc_perception.arrays import Array, Boxes
from abc_perception.boxes import areas, intersections, iou, sizes
from abc_perception.crops import cut_crops
from abc_perception.proposer import propose
from abc_perception.runtime import Network
from abc_training.data.camera_faults import degrade
from abc_training.data.scenes import Scene, SceneMaker
from abc_training.labels import BACKGROUND
from abc_training.recipe import MiningRecipe

CROP_MARGIN = 0.1
"""GTSRB's own border around a sign."""
STORED_SIZE = 48
"""Larger than the network's input, so that augmentation doesn't blur."""

_AMBIGUOUS = -99


def mine(
    proposer: Network, maker: SceneMaker, recipe: MiningRecipe, rng: np.random.Generator, *, size: int
) -> tuple[Array, Array]:
    """Return crops and their labels, from the road frames and from composed scenes."""
    crops, labels = [], []
    total = recipe.road_passes * len(maker.roads) + recipe.scenes
    scenes = _scenes(maker, recipe, rng)
    for scene in tqdm(scenes, 'mining', total, leave=False, disable=None):
        boxes, _ = propose(proposer, scene.picture, threshold=recipe.threshold)
        found = label_candidates(boxes, scene)
        # Look-alikes count even where the proposer passed them over: another frame's may not be.
        boxes = np.vstack([boxes[found != _AMBIGUOUS], scene.boxes[scene.labels < 0]])
        labels += [found[found != _AMBIGUOUS], scene.labels[scene.labels < 0]]
        crops.append(cut_crops(scene.picture, boxes, size=size, margin=CROP_MARGIN))
    return np.concatenate(crops), np.concatenate(labels)


def label_candidates(candidates: Boxes, scene: Scene) -> Array:
    """Give a box its sign's label if it fits well, and BACKGROUND if it clearly doesn't."""
    labels = np.full(len(candidates), BACKGROUND)
    is_sign = scene.labels != BACKGROUND
    boxes = scene.boxes[is_sign]
    if len(boxes):
        overlap = iou(candidates, boxes)
        best = overlap.argmax(axis=1)
        frame = np.array([[0, 0, *scene.picture.shape[1::-1]]])
        visible = intersections(boxes, frame)[:, 0] / areas(boxes)
        legible = (visible > 0.75) & (sizes(boxes).max(axis=1) >= 14)
        labels[overlap.max(axis=1) > 0.2] = _AMBIGUOUS
        fits = (overlap.max(axis=1) > 0.55) & legible[best]
        labels[fits] = scene.labels[is_sign][best[fits]]
    return labels


def _scenes(maker: SceneMaker, recipe: MiningRecipe, rng: np.random.Generator) -> Iterator[Scene]:
    for road in maker.roads:
        yield road
        for _ in range(recipe.road_passes - 1):
            scale = float(np.exp(rng.uniform(-0.5, 0.35)))
            picture = cv2.resize(road.picture, None, fx=scale, fy=scale)
            yield Scene(degrade(picture, rng), road.boxes * scale, road.labels)
    for _ in range(recipe.scenes):
        yield maker.make(rng)
