"""Spoil a real frame as a failing camera would, or as poor conditions do that a car must bear."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from abc_perception.arrays import Array, Picture

Change = Callable[[Picture, Generator], Picture]


def covered(frame: Picture, rng: Generator) -> Picture:
    """Hide 90% of the view, from any side, behind a cap, a finger or a piece of paper."""
    height, width = frame.shape[:2]
    x, y = np.linspace(-1, 1, width, dtype='f4'), np.linspace(-1, 1, height, dtype='f4')[:, None]
    angle = float(rng.choice([rng.uniform(0, 2 * np.pi), rng.integers(4) * np.pi / 2]))
    along = x * np.float32(np.cos(angle)) + y * np.float32(np.sin(angle))
    edge = np.quantile(along[::4, ::4], 0.9)
    visible = ((along - edge) / rng.uniform(0.002, 0.1) + 0.5).clip(0, 1).astype('f4')
    colour = rng.choice([(12, 12, 12), (15, 20, 90), (120, 130, 135)]) * rng.uniform(0.4, 1.5)
    cover = cv2.merge([(float(value) * (1 + 0.1 * along)).astype('f4') for value in colour])
    return _with_noise(cv2.blendLinear(frame, cover.astype(np.uint8), visible, 1 - visible), rng)


def blown_out(frame: Picture, rng: Generator) -> Picture:
    """Expose until the median pixel would be 1.5 to 3 times full white, with a veil of glare."""
    gain = rng.uniform(1.5, 3) * 255 / max(float(np.median(frame[::8, ::8])), 8)
    return cv2.convertScaleAbs(frame, alpha=gain, beta=rng.uniform(0, 80))


def out_of_focus(frame: Picture, rng: Generator) -> Picture:
    """Blur by a Gaussian whose sigma is 1% to 2.5% of the width: 6 to 16 pixels of 640."""
    sigma = rng.uniform(0.01, 0.025) * frame.shape[1]
    kernel = cv2.getGaussianKernel(2 * round(3 * sigma) + 1, sigma)
    return _with_noise(cv2.sepFilter2D(frame, -1, kernel, kernel), rng)


def static(frame: Picture, rng: Generator) -> Picture:
    """Replace the picture by coloured or grey noise, with a grain of one or two pixels."""
    height, width = frame.shape[:2]
    grain, channels = int(rng.integers(1, 3)), int(rng.choice([1, 3]))
    noise = rng.standard_normal((height // grain, width // grain, channels), 'f4')
    levels = noise * rng.uniform(15, 90) + rng.uniform(60, 180)
    pixels: Picture = levels.clip(0, 255).astype(np.uint8)
    return cv2.resize(np.repeat(pixels, 3 // channels, axis=2), (width, height))


def unlit(frame: Picture, rng: Generator) -> Picture:
    """Leave 1% of the light."""
    return _with_noise(cv2.convertScaleAbs(frame, alpha=0.01, beta=rng.uniform(2, 16)), rng)


def dim(frame: Picture, rng: Generator) -> Picture:
    """Leave 40% to 60% of the brightness."""
    return _with_noise(cv2.convertScaleAbs(frame, alpha=rng.uniform(0.4, 0.6)), rng)


def motion_blurred(frame: Picture, rng: Generator) -> Picture:
    """Smear in any direction, by 1% to 3% of the width."""
    reach, angle = rng.uniform(0.005, 0.015) * frame.shape[1], rng.uniform(0, np.pi)
    return _with_noise(smeared(frame, reach * np.cos(angle), reach * np.sin(angle)), rng)


def pink(frame: Picture, _: object = None) -> Picture:
    """Tint as a camera without an infrared filter does."""
    return cv2.transform(frame, np.diag([1.0, 0.7, 1.2]))


def smeared(frame: Picture, right: float, down: float) -> Picture:
    """Average each pixel along a line that reaches this far to either side of it."""
    reach = max(round(max(abs(right), abs(down))), 1)
    steps = np.arange(-reach, reach + 1)
    rows, columns = (reach + np.rint(steps * way / reach).astype(int) for way in (down, right))
    kernel = np.zeros((len(steps), len(steps)), np.float32)
    kernel[rows, columns] = 1
    return cv2.filter2D(frame, -1, kernel / kernel.sum())


FAULTS: tuple[Change, ...] = (covered, blown_out, out_of_focus, static, unlit)
"""After these, "no signs" would be a lie."""
CONDITIONS: tuple[Change, ...] = (dim, motion_blurred, pink)
"""After these, the car should still drive."""


def _with_noise(frame: Picture, rng: Generator) -> Picture:
    """Add sensor noise with a sigma of up to 4 grey levels."""
    tile: Array = (rng.standard_normal((97, 101, 3)) * rng.uniform(0, 4)).round().astype(np.int16)
    height, width = frame.shape[:2]
    noise = np.tile(tile, (height // 97 + 1, width // 101 + 1, 1))[:height, :width]
    return cv2.add(frame, np.ascontiguousarray(noise), dtype=cv2.CV_8U)
