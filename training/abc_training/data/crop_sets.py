"""Labelled crops in memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from abc_perception.frames.decoding import read_picture
from abc_perception.vision.crops import resize_crop


@dataclass(frozen=True)
class Crops:
    """N x size x size x 3 BGR pixels, and a class id, BACKGROUND or FOREIGN for each."""

    pixels: Tensor
    labels: Tensor

    def __add__(self, other: Crops) -> Crops:
        """Join two sets."""
        return Crops(torch.cat([self.pixels, other.pixels]), torch.cat([self.labels, other.labels]))

    def __getitem__(self, rows: Tensor | slice) -> Crops:
        """Select some."""
        return Crops(self.pixels[rows], self.labels[rows])

    def resized(self, size: int) -> Crops:
        """Return the crops at another size, on the same device."""
        pixels = np.stack([resize_crop(crop, size) for crop in self.pixels.cpu().numpy()])
        return Crops(torch.from_numpy(pixels).to(self.pixels.device), self.labels)

    def to(self, device: torch.device) -> Crops:
        """Move to a device."""
        return Crops(self.pixels.to(device), self.labels.to(device))


def read_crops(files: Sequence[tuple[Path, int]], size: int) -> Crops:
    """Read pictures that each show one thing, of the class id beside them."""
    pixels = np.empty((len(files), size, size, 3), np.uint8)
    for index, (path, _) in enumerate(tqdm(files, 'reading pictures', leave=False, disable=None)):
        pixels[index] = resize_crop(read_picture(path), size)
    return Crops(torch.from_numpy(pixels), torch.tensor([label for _, label in files]).long())
