"""The paper's three data sets as square crops, each with its hierarchy."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from abc_perception.evaluation.datasets import gtsrb
from abc_perception.hierarchy import Hierarchy
from abc_training.data.cifar import cifar_crops
from abc_training.data.crop_sets import Crops, read_crops
from abc_training.data.gtsrb import training_photos

TITLES = {'cifar10': 'CIFAR-10', 'cifar100': 'CIFAR-100', 'gtsrb': 'GTSRB'}
_HIERARCHIES = Path(__file__).parents[1] / 'hierarchies'


@dataclass(frozen=True)
class DataSet:
    """The published split. As in the paper, there is no validation set."""

    hierarchy: Hierarchy
    training: Crops
    test: Crops

    @cached_property
    def mean(self) -> torch.Tensor:
        """The mean training picture."""
        return torch.from_numpy(self.training.pixels.numpy().mean(axis=0)).float()


def hierarchy_of(name: str) -> Hierarchy:
    """Return the paper's hierarchy for a data set."""
    return Hierarchy.load(_HIERARCHIES / f'{name}.yaml')


def load_data_set(name: str, folder: Path, side: int) -> DataSet:
    """Read a data set into memory."""
    hierarchy = hierarchy_of(name)
    if name == 'gtsrb':
        training, test = (
            read_crops([(photo.path, photo.class_id) for photo in photos], side)
            for photos in (training_photos(folder), gtsrb.held_out_photos(folder))
        )
    else:
        labels = hierarchy.levels[-1].labels
        training, test = (
            cifar_crops(folder, labels, part).resized(side) for part in ('train', 'test')
        )
    return DataSet(hierarchy, training, test)
