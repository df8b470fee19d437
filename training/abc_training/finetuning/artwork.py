"""Turn a sign's artwork, or a photo of it, into a sprite to paste."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from abc_perception.arrays import Array, Picture
from abc_perception.errors import InputError
from abc_perception.frames.decoding import read_picture
from abc_training.data.sprites import SIZE

_PAPER = 232
"""A pixel this bright in every channel is blank page."""


def read_artwork(path: Path) -> Array:
    """Cut the sign out by its transparency, or else by the hull of all that isn't white page."""
    picture = read_picture(path)
    with Image.open(path) as image:
        alpha = np.array(ImageOps.exif_transpose(image).convert('RGBA'))[..., 3]
    if alpha.min() == 255:
        alpha = np.zeros_like(alpha)
        ink = cv2.medianBlur(picture.min(axis=2), 3) < _PAPER
        if ink.any():
            cv2.fillConvexPoly(alpha, cv2.convexHull(cv2.findNonZero(ink.astype(np.uint8))), 255)
    x, y, width, height = cv2.boundingRect(alpha)
    if min(width, height) < 8:
        raise InputError(f'{path} shows no sign: it is blank, or under 8 pixels')
    return _sprite(picture[y : y + height, x : x + width], alpha[y : y + height, x : x + width])


def cut_out(picture: Picture) -> Array:
    """Make a sprite of a whole photo, with a soft edge and an even exposure."""
    alpha = np.full(picture.shape[:2], 255, np.uint8)
    alpha[[0, -1]] = alpha[:, [0, -1]] = 150
    gain = min(235 / (np.percentile(picture, 98) + 1), 3)
    return _sprite(cv2.convertScaleAbs(picture, alpha=float(gain)), alpha)


def _sprite(picture: Picture, alpha: Array) -> Array:
    """Multiply the colours by alpha, and centre them in a square."""
    layers = cv2.multiply(
        cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), cv2.merge([alpha] * 4), scale=1 / 255
    )
    width, height = (max(round(side * SIZE / max(alpha.shape)), 1) for side in alpha.shape[::-1])
    method = cv2.INTER_AREA if max(alpha.shape) > SIZE else cv2.INTER_LINEAR
    sprite = np.zeros((SIZE, SIZE, 4), np.uint8)
    left, top = (SIZE - width) // 2, (SIZE - height) // 2
    sprite[top : top + height, left : left + width] = cv2.resize(
        layers, (width, height), interpolation=method
    )
    return sprite
