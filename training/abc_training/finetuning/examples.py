"""Pictures of a user's own signs and false signs. A tuned bundle keeps some, to rehearse them."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch

from abc_perception.arrays import Array
from abc_perception.errors import InputError
from abc_perception.vision.boxes import sizes
from abc_perception.vision.crops import cut_crops, resize_crop
from abc_training.data.crop_sets import CROP_MARGIN, Crops
from abc_training.data.labels import AMBIGUOUS, BACKGROUND
from abc_training.data.sprites import SIZE
from abc_training.finetuning.artwork import cut_out
from abc_training.finetuning.material import Part
from abc_training.tasks.mining import STORED_SIZE

EXAMPLES = 'examples.npz'
_SMALLEST_CROP, _SMALLEST_CUT_OUT = 10, 20
_SHAPES = {
    'crops': (STORED_SIZE, STORED_SIZE, 3),
    'cut_outs': (SIZE, SIZE, 4),
    'artwork': (SIZE, SIZE, 4),
}
_MOST_KEPT = {'crops': 60, 'cut_outs': 16, 'artwork': 16}
"""For each class, and four times as many of the background."""

Labelled = list[tuple[int, Array]]


@dataclass(frozen=True)
class Examples:
    """Each picture with its class id, FOREIGN or BACKGROUND."""

    crops: Labelled
    """As the classifier sees them, whether the proposer finds them or not."""
    cut_outs: Labelled
    """Sprites, to paste into scenes."""
    artwork: Labelled

    @classmethod
    def of(cls, part: Part, artwork: Labelled) -> Examples:
        crops = [(label, resize_crop(crop, STORED_SIZE)) for label, crop in part.crops]
        photos = list(part.crops)
        for scene in part.scenes:
            rows = (scene.labels != AMBIGUOUS) & (sizes(scene.boxes).max(axis=1) >= _SMALLEST_CROP)
            labels, boxes = scene.labels[rows].tolist(), scene.boxes[rows]
            pixels = cut_crops(scene.picture, boxes.tolist(), size=STORED_SIZE, margin=CROP_MARGIN)
            crops += zip(labels, pixels, strict=True)
            for label, (x1, y1, x2, y2) in zip(
                labels, boxes.round().clip(0).astype(int), strict=True
            ):
                photo = scene.picture[y1:y2, x1:x2]
                if photo.size and max(photo.shape[:2]) >= _SMALLEST_CUT_OUT:
                    photos.append((label, photo))
        return cls(crops, [(label, cut_out(photo)) for label, photo in photos], artwork)

    @classmethod
    def load(cls, folder: Path) -> Examples:
        """Read those of a tuned bundle."""
        try:
            with np.load(folder / EXAMPLES) as saved:
                return cls(
                    *(
                        list(zip(saved[f'{k}_labels'].tolist(), saved[k], strict=True))
                        for k in _SHAPES
                    )
                )
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise InputError(
                f'{folder / EXAMPLES} is missing or damaged, and the model would forget its own '
                f'signs without it: {error}'
            ) from error

    def __add__(self, other: Examples) -> Examples:
        return Examples(*(getattr(self, kind) + getattr(other, kind) for kind in _SHAPES))

    def relabelled(self, labels: Mapping[int, int]) -> Examples:
        """Give the classes new labels. Those that have none are left out."""
        new = {BACKGROUND: BACKGROUND, **labels}
        return Examples(
            *([(new[old], p) for old, p in getattr(self, kind) if old in new] for kind in _SHAPES)
        )

    def training_crops(self) -> Crops:
        labels, pixels = _stacked(self.crops, 'crops')
        return Crops(torch.from_numpy(pixels), torch.from_numpy(labels))

    def saved(self) -> bytes:
        """Return the content of a file with an even sample of each class."""
        arrays: dict[str, Any] = {}
        for kind, most in _MOST_KEPT.items():
            kept: Labelled = []
            for label in sorted({label for label, _ in getattr(self, kind)}):
                own = [example for example in getattr(self, kind) if example[0] == label]
                count = min(4 * most if label == BACKGROUND else most, len(own))
                kept += [own[round(place)] for place in np.linspace(0, len(own) - 1, count)]
            arrays[f'{kind}_labels'], arrays[kind] = _stacked(kept, kind)
        np.savez_compressed(stream := io.BytesIO(), **arrays)
        return stream.getvalue()


def _stacked(examples: Sequence[tuple[int, Array]], kind: str) -> tuple[Array, Array]:
    pictures = np.array([picture for _, picture in examples], np.uint8).reshape(-1, *_SHAPES[kind])
    return np.array([label for label, _ in examples], np.int64), pictures
