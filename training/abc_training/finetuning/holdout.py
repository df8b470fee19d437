"""Hold pictures out of a recording without training on their neighbours or copies."""

from collections.abc import Sequence, Set

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture

_FEWEST = 5
_BLOCK = 0.1
_GAP = 0.025
_SAME_WITHIN = 12
"""Thumbnails whose pixels all differ by less than this are one picture, saved or shot twice."""


def split(pictures: Sequence[Picture], classes: Sequence[Set[int]]) -> tuple[list[int], list[int]]:
    """Return the indices to train on and those to hold out. Some are neither.

    Two runs of a tenth each are held out, placed so that as many classes as possible are in them.
    None are if that would leave a class with nothing to train on.
    """
    count = len(pictures)
    best: tuple[list[int], list[int]] = list(range(count)), []
    if count < _FEWEST:
        return best
    thumbnails = np.stack([cv2.resize(p, (32, 24), interpolation=cv2.INTER_AREA) for p in pictures])
    length, gap = max(round(_BLOCK * count), 1), max(round(_GAP * count), 1)

    def among(indices: Sequence[int]) -> set[int]:
        return {class_id for index in indices for class_id in classes[index]}

    for offset in (0.2, 0.3, 0.1, 0.4, 0.0):
        starts = (int(offset * count), int((offset + 0.5) * count))
        held = [i for start in starts for i in range(start, min(start + length, count))]
        near = {index + step for index in held for step in range(-gap, gap + 1)}
        others = (index for index in range(count) if index not in near)
        held_thumbnails = thumbnails[held].astype(np.int16)
        training = [i for i in others if not _is_among(thumbnails[i], held_thumbnails)]
        complete = training and among(training) == among(range(count))
        if complete and (not best[1] or len(among(held)) > len(among(best[1]))):
            best = training, held
    return best


def _is_among(thumbnail: Array, others: Array) -> bool:
    difference = np.abs(others - thumbnail)
    return bool(difference.max(axis=(1, 2, 3)).min() < _SAME_WITHIN)
