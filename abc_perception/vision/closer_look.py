"""Settle a doubtful fine class on closer crops, which give the sign's symbol more pixels."""

from collections.abc import Sequence

import numpy as np

from abc_perception.arrays import Array, Box, Picture
from abc_perception.vision.crops import cut_crops
from abc_perception.vision.runtime import Network

MAX_CLOSER_LOOKS = 6
"""In one frame. The next frame's level 1 waits for them."""
_ZOOM, _SHIFT = 0.82, 0.04
"""A closer crop's side and its offset towards a corner, as shares of the first crop's side."""
_CORNERS = np.array([(x, y, x, y) for x in (-1, 1) for y in (-1, 1)])


def look_closer(
    probabilities: Array,
    frame: Picture,
    box: Box,
    stages: Sequence[Network],
    *,
    size: int,
    margin: float,
) -> Array:
    """Return the mean of the last level's probabilities and those of four closer crops.

    `margin` is that of the first crop around the box.
    """
    growth, sides = 1 + 2 * margin, np.array([box[2] - box[0], box[3] - box[1]] * 2)
    boxes = (box + _CORNERS * sides * growth * _SHIFT).tolist()
    outputs = [cut_crops(frame, boxes, size=size, margin=(growth * _ZOOM - 1) / 2)]
    for stage in stages:
        outputs = stage(outputs[-1])
    return np.asarray(np.vstack([probabilities, outputs[0]]).mean(axis=0))
