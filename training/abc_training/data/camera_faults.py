"""What cheap cameras and hall lighting do to a picture."""

import math

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture

_CASTS = ((0.05, -0.3, 0.2), (-0.1, 0.12, -0.15), (-0.55, -0.1, 0.12), (0.2, 0, -0.25))
"""Logarithms of the BGR gains: no infrared filter, tube lights, bulbs and shade."""


def degrade(
    picture: Picture, rng: np.random.Generator, *, grey: bool = False
) -> tuple[Picture, float]:
    """Apply a random mix of faults. Also return the length of the blur, in pixels."""
    picture, blur = _through_lens(picture, rng)
    picture = cv2.LUT(picture, _response(rng))
    if rng.random() < 0.12:  # Infrared, or a poor colour matrix, washes the colours out.
        saturation = rng.uniform(0.5, 0.9)
        picture = cv2.transform(picture, saturation * np.eye(3) + (1 - saturation) / 3)
    if rng.random() < 0.4:
        height, width = picture.shape[:2]
        grain = int(rng.integers(1, 3))
        noise = rng.integers(0, rng.integers(4, 22), (height // grain, width // grain, 3), np.uint8)
        noise = cv2.resize(noise, (width, height))
        picture = cv2.addWeighted(picture, 1, noise, 1, -float(noise[0].mean()))
    if grey:
        red = rng.uniform(0.25, 0.42)
        picture = cv2.transform(picture, np.array([[0.14, 0.86 - red, red]] * 3))
    if rng.random() < 0.55:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))]
        decoded = cv2.imdecode(cv2.imencode('.jpg', picture, quality)[1], cv2.IMREAD_COLOR)
        picture = np.asarray(decoded)
    return picture, blur


def _through_lens(picture: Picture, rng: np.random.Generator) -> tuple[Picture, float]:
    kind = rng.random()
    if kind < 0.3:
        spread = rng.uniform(0.4, 1.2) if rng.random() < 0.85 else rng.uniform(1.2, 2.2)
        return cv2.GaussianBlur(picture, (0, 0), spread), 3 * spread
    if kind < 0.52:
        length = math.exp(rng.uniform(math.log(3), math.log(14)))
        angle = rng.normal(0, 0.25) if rng.random() < 0.6 else rng.uniform(0, math.pi)
        x, y = round(length / 2 * math.cos(angle)), round(length / 2 * math.sin(angle))
        kernel = np.zeros((2 * abs(y) + 1, 2 * abs(x) + 1), np.float32)
        cv2.line(kernel, (abs(x) - x, abs(y) - y), (abs(x) + x, abs(y) + y), (1,))
        return cv2.filter2D(picture, -1, kernel / kernel.sum()), length
    if kind < 0.7:
        amount = rng.uniform(0.4, 1.5)
        return cv2.addWeighted(picture, 1 + amount, cv2.blur(picture, (3, 3)), -amount, 0), 0
    return picture, 0


def _response(rng: np.random.Generator) -> Array:
    """Return a look-up table with a colour cast, an exposure, a gamma and haze."""
    cast = rng.normal(0, 0.05, 3)
    if rng.random() < 0.45:
        cast += np.array(_CASTS[rng.integers(len(_CASTS))]) * rng.uniform(0.2, 1.25)
    exposure = rng.uniform(-0.5, 0.35) if rng.random() < 0.9 else rng.uniform(-1.1, -0.4)
    haze = rng.uniform(0, 0.25) if rng.random() < 0.3 else 0
    curve = np.linspace(0, 1, 256)[:, None] ** math.exp(rng.normal(0, 0.22))
    table = 255 * (haze + (1 - haze) * curve) * np.exp(cast + exposure)
    return np.asarray(table.clip(0, 255).astype(np.uint8)[None])
