"""CIFAR-10 and CIFAR-100 (Krizhevsky, 2009), as the unpacked archive or as class folders."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torchvision.datasets import CIFAR10, CIFAR100

from abc_perception.arrays import Array
from abc_perception.errors import InputError
from abc_training.data.class_folders import class_folders
from abc_training.data.crop_sets import Crops, read_crops


def cifar_crops(root: Path, labels: Sequence[str], part: str) -> Crops:
    """Load the `train` or `test` part of the set that has these fine labels."""
    kind = CIFAR10 if len(labels) == 10 else CIFAR100
    crops, names = _read(root, kind, part)
    if missing := sorted(set(labels) - set(names)):
        raise InputError(f'{root / part} lacks the classes {", ".join(missing)}')
    if strange := sorted(set(names) - set(labels)):
        raise InputError(f'{root / part} has classes that CIFAR lacks: {", ".join(strange)}')
    return Crops(crops.pixels, torch.tensor([labels.index(name) for name in names])[crops.labels])


def clutter_tiles(root: Path) -> Array:
    """Load CIFAR-100's training pictures: furniture, faces, fruit and vehicles, but no signs."""
    return _read(root, CIFAR100, 'train')[0].pixels.numpy()


def _read(root: Path, kind: type[CIFAR10], part: str) -> tuple[Crops, list[str]]:
    if (root / kind.base_folder).is_dir():
        try:  # torchvision checks the official checksums before it unpickles anything.
            archive = kind(root, train=part == 'train')
        except RuntimeError as error:
            raise InputError(f'{root / kind.base_folder} is incomplete or damaged') from error
        pixels = torch.from_numpy(archive.data).flip(3).contiguous()
        return Crops(pixels, torch.tensor(archive.targets)), archive.classes
    if not (root / part).is_dir():
        raise InputError(f'{root} is no CIFAR folder: it lacks {kind.base_folder} and {part}/')
    classes = class_folders(root / part)
    files = [(path, index) for index, paths in enumerate(classes.values()) for path in paths]
    return read_crops(files, 32), list(classes)
