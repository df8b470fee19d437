"""CIFAR-100 (Krizhevsky, 2009) as clutter: furniture, faces, fruit and vehicles, but no signs."""

from pathlib import Path

import numpy as np
from torchvision.datasets import CIFAR100

from abc_perception.arrays import Array
from abc_perception.crops import resize_crop
from abc_perception.decoding import read_picture
from abc_perception.errors import InputError


def clutter_tiles(root: Path) -> Array:
    """Load N x 32 x 32 x 3 BGR tiles from the unpacked archive, or from `train/<class>/`."""
    if (root / CIFAR100.base_folder).is_dir():
        return np.ascontiguousarray(CIFAR100(root, train=True).data[..., ::-1])
    paths = sorted(root.glob('train/*/*.png'))
    if not paths:
        raise InputError(
            f'{root} is no CIFAR-100 folder: it lacks {CIFAR100.base_folder} and train/*/*.png'
        )
    return np.stack([resize_crop(read_picture(path), 32) for path in paths])
