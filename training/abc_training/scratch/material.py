"""The data sets of one run, split into training and validation, and loaded when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from abc_perception.arrays import Array
from abc_perception.evaluation.datasets import gtsdb, gtsrb
from abc_perception.frames.decoding import read_picture
from abc_perception.hierarchy import Hierarchy
from abc_perception.vision.crops import resize_crop
from abc_training.data.cifar import clutter_tiles
from abc_training.data.crop_sets import Crops
from abc_training.data.gtsrb_sprites import GtsrbSprites
from abc_training.data.scenes import Scene, SceneMaker
from abc_training.scratch.recipe import Recipe

_MIRRORED = {same: same for same in (11, 12, 13, 15, 17, 18, 22, 26, 30, 35)} | {
    19: 20, 20: 19, 33: 34, 34: 33, 36: 37, 37: 36, 38: 39, 39: 38,
}  # fmt: skip
"""What a GTSRB class becomes in a mirror. The other classes become no sign at all."""


@dataclass(frozen=True)
class Folders:
    """Where the data sets are."""

    gtsrb: Path
    gtsdb: Path
    cifar100: Path


@dataclass(frozen=True)
class Split:
    """Material that shares no physical GTSRB sign, frame or tile with the other split."""

    photos: list[gtsrb.SignPhoto]
    frames: list[gtsdb.RoadFrame]
    clutter: Array
    hierarchy: Hierarchy

    @cached_property
    def scenes(self) -> SceneMaker:
        """The maker of this split's scenes."""
        roads = [Scene(read_picture(f.path), f.boxes, f.class_ids) for f in self.frames]
        return SceneMaker(roads, self.clutter, GtsrbSprites(self.photos, self.hierarchy))

    def photo_crops(self, size: int, *, mirrored: bool) -> Crops:
        """Load the GTSRB photos, with the mirror images that are signs too if asked."""
        pixels, labels = [], []
        for photo in tqdm(self.photos, 'reading GTSRB', leave=False, disable=None):
            pixels.append(resize_crop(read_picture(photo.path), size))
            labels.append(photo.class_id)
            if mirrored and photo.class_id in _MIRRORED:
                pixels.append(pixels[-1][:, ::-1])
                labels.append(_MIRRORED[photo.class_id])
        return Crops(torch.from_numpy(np.stack(pixels)), torch.tensor(labels))


def load_splits(folders: Folders, recipe: Recipe, hierarchy: Hierarchy) -> tuple[Split, Split]:
    """Return the training and the validation split."""
    photos = gtsrb.training_photos(folders.gtsrb)
    training, validation = gtsrb.split_by_track(photos, recipe.validation_share, recipe.seed)
    frames = [gtsdb.road_frames(folders.gtsdb, part) for part in (gtsdb.TRAINING, gtsdb.VALIDATION)]
    tiles = clutter_tiles(folders.cifar100)
    held = np.arange(len(tiles)) % 10 == 0
    return (
        Split(training, frames[0], tiles[~held], hierarchy),
        Split(validation, frames[1], tiles[held], hierarchy),
    )
