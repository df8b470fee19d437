"""Cut signs out of frames, for training and on the car alike."""

from collections.abc import Sequence

import cv2
import numpy as np

from abc_perception.arrays import Array, Box, Picture


def resize_crop(picture: Picture, size: int) -> Picture:
    """Stretch a picture of one sign to a square, without aliasing."""
    shrinks = min(picture.shape[:2]) > size
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(picture, (size, size), interpolation=method)


def cut_crops(frame: Picture, boxes: Sequence[Box], *, size: int, margin: float) -> Array:
    """Return N x size x size x 3 crops, each box grown by `margin` of its size on every side.

    Past the frame's edge the border pixels repeat, so the sign stays in the crop's centre.
    """
    crops = np.empty((len(boxes), size, size, 3), np.uint8)
    for index, (x1, y1, x2, y2) in enumerate(boxes):
        width, height = (max(round(side * (1 + 2 * margin)), 1) for side in (x2 - x1, y2 - y1))
        left, top = round((x1 + x2 - width) / 2), round((y1 + y2 - height) / 2)
        if left < 0 or top < 0 or left + width > frame.shape[1] or top + height > frame.shape[0]:
            rows = np.arange(top, top + height).clip(0, frame.shape[0] - 1)
            columns = np.arange(left, left + width).clip(0, frame.shape[1] - 1)
            patch = frame.take(rows, axis=0).take(columns, axis=1)
        else:
            patch = frame[top : top + height, left : left + width]
        crops[index] = resize_crop(patch, size)
    return crops
