"""Collect the classifier's material: what the proposer finds, labelled sign or background."""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveInt

from abc_perception.arrays import Array, Boxes, Picture
from abc_perception.bundle import Bundle, stage_file
from abc_perception.pipeline import LEAST_IN_VIEW
from abc_perception.vision.boxes import centres, iou, share_inside, sizes
from abc_perception.vision.crops import cut_crops
from abc_perception.vision.proposer import propose
from abc_perception.vision.runtime import Network
from abc_training.data.crop_sets import CROP_MARGIN, Crops
from abc_training.data.labels import AMBIGUOUS, BACKGROUND
from abc_training.data.scenes import Scene, SceneMaker
from abc_training.engine.progress import progress
from abc_training.engine.sections import Section

SMALL_FRAME = 400 * 400
"""Up to this many pixels, a frame searched whole costs at most twice what 640x480 does."""
STORED_SIZE = 48
"""Larger than the network's input, so that augmentation doesn't blur."""
_FITS, _MISSES = 0.45, 0.15
"""The overlaps with a sign above which a box shows it, and below which it is background."""
_HARD, _EASY_SHARE = 0.1, 0.04


class MiningRecipe(Section):
    """How many candidates to collect for the classifier."""

    threshold: float = Field(gt=0, lt=1)
    scenes: PositiveInt
    road_passes: PositiveInt
    empty_scenes: NonNegativeInt = 0
    photo_passes: NonNegativeInt = 0


class _HardBackground:
    def __init__(self, judge: Bundle, rng: np.random.Generator) -> None:
        self._stage = Network(judge.graph(stage_file(0), 'cpu'))
        self._cut, self._rng = judge.preprocessing, rng

    def __call__(self, picture: Picture, boxes: Boxes) -> Array:
        """Keep every box that the judge takes for a sign at all, and a few of the others."""
        crops = cut_crops(
            picture, boxes.tolist(), size=self._cut.crop_size, margin=self._cut.crop_margin
        )
        is_sign = 1 - self._stage(crops)[0][:, -1]
        return np.asarray(self._rng.random(len(boxes)) < _EASY_SHARE + is_sign / _HARD)


def mine(
    proposer: Network,
    maker: SceneMaker,
    recipe: MiningRecipe,
    rng: np.random.Generator,
    *,
    size: int,
    judge: Bundle | None = None,
) -> Crops:
    """Return labelled crops from the real frames, the clutter and composed scenes.

    Most of the background that the `judge`, an earlier model, already rejects is left out.
    """
    is_worth_keeping = _HardBackground(judge, rng) if judge else None
    crops, labels, offsets = [], [], []
    total = recipe.road_passes * len(maker.roads) + recipe.scenes + recipe.empty_scenes
    total += recipe.photo_passes * len(maker.backdrops.photos)
    for scene, scale in progress(_scenes(maker, recipe, rng), 'mining', total):
        found = propose(proposer, scene.picture, threshold=recipe.threshold, first_scale=scale)
        boxes = np.array([candidate.box for candidate in found]).reshape(-1, 4)
        # What the proposer passed over counts too: a tracked sign is cropped without it.
        passed_over = ~(iou(scene.boxes, boxes) > _FITS).any(axis=1)
        boxes = np.vstack([boxes, _shaken(scene.boxes[passed_over], rng)])
        scene_labels, scene_offsets = label_candidates(boxes, scene)
        usable, background = scene_labels != AMBIGUOUS, scene_labels == BACKGROUND
        if is_worth_keeping and background.any():
            usable[background] = is_worth_keeping(scene.picture, boxes[background])
        crops.append(
            cut_crops(scene.picture, boxes[usable].tolist(), size=size, margin=CROP_MARGIN)
        )
        labels.append(scene_labels[usable])
        offsets.append(scene_offsets[usable])
    return Crops(*(torch.from_numpy(np.concatenate(part)) for part in (crops, labels, offsets)))


def label_candidates(candidates: Boxes, scene: Scene) -> tuple[Array, Array]:
    """Give a box its sign's label and offsets if it fits, and BACKGROUND if it clearly doesn't."""
    labels = np.full(len(candidates), BACKGROUND)
    offsets = np.full((len(candidates), 4), np.nan, np.float32)
    signs = np.flatnonzero(scene.labels != BACKGROUND)
    if len(signs):
        overlap = iou(candidates, scene.boxes[signs])
        nearest = signs[overlap.argmax(axis=1)]
        labels[overlap.max(axis=1) > _MISSES] = AMBIGUOUS
        fits = (overlap.max(axis=1) > _FITS) & scene.legible()[nearest]
        cropped, true = candidates[fits], scene.boxes[nearest[fits]]
        labels[fits] = scene.labels[nearest[fits]]
        offsets[fits, :2] = (centres(true) - centres(cropped)) / sizes(cropped)
        offsets[fits, 2:] = np.log(sizes(true) / sizes(cropped))
    frame = 0, 0, *scene.picture.shape[1::-1]
    labels[[share_inside(box, frame) < LEAST_IN_VIEW for box in candidates.tolist()]] = AMBIGUOUS
    return labels, offsets


def _shaken(boxes: Boxes, rng: np.random.Generator) -> Boxes:
    return np.asarray(boxes + np.tile(sizes(boxes), 2) * rng.normal(0, 0.07, boxes.shape))


def _scenes(
    maker: SceneMaker, recipe: MiningRecipe, rng: np.random.Generator
) -> Iterator[tuple[Scene, int]]:
    """Yield scenes, each with the scale at which it is first searched."""
    photos = [Scene(photo, np.empty((0, 4)), np.empty(0, int)) for photo in maker.backdrops.photos]
    for scenes, passes in ((maker.roads, recipe.road_passes), (photos, recipe.photo_passes)):
        for scene, number in product(scenes, range(passes)):
            if number:
                scene = scene.turned_and_recoloured(rng) if number % 3 == 2 else scene
                scale = math.exp(rng.uniform(-0.55, 0.25))
                picture = cv2.resize(scene.picture, None, fx=scale, fy=scale)
                grey = rng.random() < maker.grey_share
                scene = Scene(picture, scene.boxes * scale, scene.labels).degraded(rng, grey=grey)
            yield scene, 1 if scene.picture.size <= 3 * SMALL_FRAME and number % 2 == 0 else 2
    for _ in range(recipe.scenes):
        yield maker.make(rng), 2
    for number in range(recipe.empty_scenes):
        yield maker.make(rng, empty=True), 2 if number % 3 else 1
