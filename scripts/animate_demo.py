"""Turn the bag that `make demo` records into the README's animation: animate_demo.py BAG GIF."""

import sys
from bisect import bisect
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from abc_perception.arrays import Picture
from abc_perception.braking.policy import State
from abc_perception.bundle import Bundle
from abc_perception.evaluation.inputs import Input
from abc_perception.frames.bags.reader import Bag
from abc_perception.nodes.demo.lap import LENGTH, ROAD
from abc_perception.vision.annotation import annotate
from abc_perception.wire.stamps import NANOSECONDS

COLOURS = {State.CLEAR: (60, 140, 30), State.LIMITED: (0, 135, 190), State.STOPPED: (40, 40, 220)}
WHITE, FONT = (255, 255, 255), cv2.FONT_HERSHEY_SIMPLEX
STEP_S, SPEED_UP = 0.2, 1.5


def message_at(bag: Bag, topic: str) -> Any:
    """Return a function that finds the topic's last message before a time."""
    records = list(bag.records([topic]))
    times = [record.time / NANOSECONDS for record in records]
    return lambda time: records[max(bisect(times, time) - 1, 0)].message


def draw_map(picture: Picture, position: complex) -> None:
    def pixel(point: complex) -> tuple[int, int]:
        return round(26 + 12 * point.real), round(len(picture) - 10 - 12 * point.imag)

    lap = [pixel(ROAD.point(along)) for along in np.linspace(0, LENGTH, 60).tolist()]
    cv2.polylines(picture, [np.array(lap, np.int32)], True, WHITE, 1, cv2.LINE_AA)
    cv2.circle(picture, pixel(position), 4, COLOURS[State.LIMITED], cv2.FILLED, cv2.LINE_AA)


def draw_banner(picture: Picture, brake: Any, speed: float) -> None:
    state = State(brake.state)
    picture[:24] = COLOURS[state]
    texts = {8: f'brake guard: {state.name}  {brake.reason}', 400: f'{speed:.2f} m/s'}
    for left, text in texts.items():
        cv2.putText(picture, text, (left, 17), FONT, 0.5, WHITE, 1, cv2.LINE_AA)


path = Path(sys.argv[1])
with Bag(path) as bag:
    brake_at, odometry_at = message_at(bag, '/abc/brake'), message_at(bag, '/sim/odom')
pictures, due = [], 0.0
for seen in Input(path, Bundle.load().hierarchy).observations(recorded=True):
    if seen.frame and seen.levels and seen.time and seen.time >= due:
        due = max(due, seen.time - STEP_S / 2) + STEP_S
        smooth = cv2.medianBlur(seen.frame.picture(), 3)  # Noise would bloat the GIF.
        levels = [seen.levels[level] for level in sorted(seen.levels)]
        picture, odometry = annotate(smooth, levels, max_width=480)[60:290], odometry_at(seen.time)
        draw_banner(picture, brake_at(seen.time), odometry.twist.twist.linear.x)
        draw_map(picture, complex(odometry.pose.pose.position.x, odometry.pose.pose.position.y))
        pictures.append(Image.fromarray(picture[..., ::-1]).quantize(48, Image.Quantize.FASTOCTREE))
duration = round(STEP_S / SPEED_UP * 1000)
pictures[0].save(sys.argv[2], save_all=True, append_images=pictures[1:], duration=duration, loop=0)
