"""What cheap cameras and hall lighting do to a picture."""

import cv2
import numpy as np

from abc_perception.arrays import Picture


def degrade(picture: Picture, rng: np.random.Generator) -> Picture:
    """Apply a random mix of blur, sharpening, colour cast, bad exposure, noise and JPEG."""
    lens = rng.random()
    if lens < 0.4:
        picture = cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.4, 1.3))
    elif lens < 0.6:
        kernel = np.zeros((7, 7), np.float32)
        x, y = int(rng.integers(1, 4)), int(rng.integers(-2, 3))
        cv2.line(kernel, (3 - x, 3 - y), (3 + x, 3 + y), (1,))
        picture = cv2.filter2D(picture, -1, kernel / kernel.sum())
    elif lens < 0.7:
        picture = cv2.addWeighted(picture, 1.8, cv2.blur(picture, (3, 3)), -0.8, 0)

    warmth = rng.normal(0, 0.17)
    gains = np.exp(
        rng.normal(0, 0.05, 3) + (-1.4 * warmth, 0, 0.6 * warmth) + rng.uniform(-0.7, 0.3)
    )
    haze = rng.uniform(0, 0.25) if rng.random() < 0.25 else 0
    curve = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.22)) * gains
    table = (255 * (haze + (1 - haze) * curve)).clip(0, 255).astype(np.uint8)
    picture = cv2.LUT(picture, table[None])

    if rng.random() < 0.4:
        noise = rng.integers(0, rng.integers(4, 22), picture.shape, np.uint8)
        picture = cv2.addWeighted(picture, 1, noise, 1, -float(noise[0].mean()))
    if rng.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))]
        decoded = cv2.imdecode(cv2.imencode('.jpg', picture, quality)[1], cv2.IMREAD_COLOR)
        picture = np.asarray(decoded)
    return picture
