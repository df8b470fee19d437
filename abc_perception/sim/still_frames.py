"""Drawn frames for checks and benchmarks."""

from collections.abc import Iterable

import numpy as np

from abc_perception.arrays import Picture
from abc_perception.sim.artwork.canvas import blend
from abc_perception.sim.artwork.signs import CLASS_COUNT, draw_sign
from abc_perception.sim.camera import Camera
from abc_perception.sim.course import DEMO_COURSE, Car, parse_course


def demo_frames(count: int) -> list[Picture]:
    """Render the demo's track every 10 cm, at 640x480."""
    camera = Camera(parse_course(DEMO_COURSE))
    return [camera.render(Car(x=index / 10))[0] for index in range(count)]


def wall_of(class_ids: Iterable[int]) -> Picture:
    """Draw up to 108 signs of 40 pixels, in rows, on a grey 640x480 frame."""
    frame = np.full((480, 640, 3), 90, np.uint8)
    for index, class_id in enumerate(class_ids):
        y, x = (8 + 52 * place for place in divmod(index, 12))
        blend(frame[y : y + 40, x : x + 40], draw_sign(class_id, size=40))
    return frame


def crowded_frame() -> Picture:
    """Draw 100 signs, of every class."""
    return wall_of(index % CLASS_COUNT for index in range(100))
