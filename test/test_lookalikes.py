"""Drawn stand-ins for what fools sign classifiers. Real frames are in test_commands.py."""

import cv2
import numpy as np
import pytest

from abc_perception.sim.artwork.canvas import Canvas
from abc_perception.sim.artwork.lettering import write
from drawn import frame_with

RED, WHITE, BLUE, DARK = (30, 25, 200), (240, 240, 240), (170, 80, 15), (30, 30, 30)
SQUARE = np.array([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])


def van(canvas):
    canvas.fill(SQUARE * (0.9, 0.8), RED)
    canvas.fill(SQUARE * (0.7, 0.22) - (0, 0.4), (90, 80, 70))
    canvas.fill(SQUARE * (0.4, 0.08) + (0, 0.45), WHITE)
    for x in (-0.6, 0.6):
        canvas.dot(x, 0.82, 0.17, DARK)


def tail_light(canvas):
    canvas.dot(0, 0, 1, DARK)
    canvas.dot(0, 0, 0.8, RED)
    canvas.dot(0, 0, 0.3, (120, 170, 255))


def chair(canvas):
    canvas.fill(SQUARE * (0.7, 0.5) - (0, 0.45), RED)
    canvas.line([-0.7, 0.95, -0.7, 0.25, 0.7, 0.25, 0.7, 0.95], 0.2, RED)


def face(canvas):
    canvas.dot(0, -0.1, 0.88, (30, 50, 140))
    canvas.dot(0, 0.1, 0.78, (140, 165, 230))
    canvas.line([-0.3, 0.5, 0, 0.58, 0.3, 0.5], 0.1, RED)
    for x in (-0.3, 0.3):
        canvas.dot(x, -0.1, 0.1, DARK)


def parking(canvas):
    canvas.fill(SQUARE, BLUE)
    write(canvas, 'P', width=0.9, height=1.4, stroke=0.25, colour=WHITE)


def crosswalk(canvas):
    canvas.fill(SQUARE, BLUE)
    canvas.fill([0, -0.8, 0.85, 0.7, -0.85, 0.7], WHITE)
    canvas.line([-0.25, 0.55, 0, 0, 0.25, 0.55], 0.12, DARK)
    canvas.dot(0, -0.2, 0.1, DARK)


@pytest.mark.parametrize('paint', [van, tail_light, chair, face, parking, crosswalk])
def test_it_is_not_urgent_at_any_size(pipeline, paint):
    canvas = Canvas(200)
    paint(canvas)
    for size in (24, 40, 72, 150):
        frame, sprite = (
            frame_with(),
            cv2.resize(canvas.pixels, (size, size), interpolation=cv2.INTER_AREA),
        )
        region = frame[120 : 120 + size, 400 : 400 + size]
        region[:] = (sprite[..., :3] + region * (1 - sprite[..., 3:] / 255)).clip(0, 255)
        assert not any(level.urgent for level in pipeline.process(frame))
