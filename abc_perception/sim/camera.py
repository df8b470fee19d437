"""Render what the car's forward camera sees, with blur, noise and clutter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.sim.artwork.signs import draw_sign
from abc_perception.sim.course import SIGN_HEIGHT, SIGN_SIZE, Car, Post

WIDTH, HEIGHT, FOCAL = 640, 480, 500.0
_CAMERA_HEIGHT, _NEAREST, _LANE = 0.12, 0.1, 0.18
_BITS = 4

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class SignInView:
    """Ground truth for one sign."""

    index: int
    """Its place in the course."""
    class_id: int
    box: tuple[int, int, int, int]
    distance: float


@dataclass(frozen=True)
class _Crate:
    x: float
    y: float
    width: float
    height: float
    colour: Colour


class Camera:
    """A pinhole camera in a hall with a marked lane and crates beside it."""

    def __init__(self, posts: Sequence[Post], *, seed: int = 0) -> None:
        """Furnish the hall."""
        self._rng = rng = np.random.default_rng(seed)
        self._posts = posts
        self._artwork = {post.class_id: draw_sign(post.class_id, size=192) for post in posts}
        self._length = max((post.x for post in posts), default=0) + 8
        self._crates = [
            _Crate(
                rng.uniform(0.5, self._length),
                rng.choice([-1, 1]) * rng.uniform(0.8, 2.5),
                rng.uniform(0.1, 0.5),
                rng.uniform(0.1, 0.5),
                colour=(45, 40, 190)
                if index % 4 == 0
                else tuple(rng.integers(40, 220, 3).tolist()),
            )
            for index in range(round(4 * self._length))
        ]
        rows = np.arange(HEIGHT)[:, None, None]
        hall = np.where(rows < HEIGHT / 2, (205, 212, 215) - rows / 6, (48, 45, 44) + rows / 12)
        self._hall = np.repeat(hall, WIDTH, axis=1).astype(np.uint8)
        self._noise = rng.normal(12, 4, (2 * HEIGHT, WIDTH, 3)).clip(0, 24).astype(np.uint8)

    def render(self, car: Car) -> tuple[Picture, list[SignInView]]:
        """Return the frame and the signs in it."""
        frame: Picture = self._hall.copy()
        for start in np.arange(-1, self._length, 0.4).tolist():
            for y, length in ((-_LANE, 0.4), (_LANE, 0.2)):
                corners = [
                    (start + dx, y + dy, 0)
                    for dx, dy in ((0, 0), (length, 0), (length, 0.02), (0, 0.02))
                ]
                _fill(frame, car, corners, (225, 225, 225))
        in_view = []
        things: list[_Crate | Post] = [*self._crates, *self._posts]
        for thing in sorted(things, key=lambda thing: -_depth(car, thing.x, thing.y)):
            if isinstance(thing, _Crate):
                _fill(frame, car, _upright(thing, thing.width, 0, thing.height), thing.colour)
                label = _upright(thing, thing.width / 2, thing.height * 0.55, thing.height * 0.8)
                _fill(frame, car, label, (210, 220, 225))
            elif box := self._draw_post(frame, car, thing):
                distance = _depth(car, thing.x, thing.y)
                in_view.append(SignInView(self._posts.index(thing), thing.class_id, box, distance))
        frame = cv2.GaussianBlur(frame, (5, 5), 0.6 + 0.4 * min(abs(car.speed), 1))
        offset = self._rng.integers(HEIGHT)
        return cv2.addWeighted(frame, 1, self._noise[offset : offset + HEIGHT], 1, -12), in_view

    def _draw_post(self, frame: Picture, car: Car, post: Post) -> tuple[int, int, int, int] | None:
        _fill(frame, car, _upright(post, 0.008, 0, SIGN_HEIGHT), (150, 150, 150))
        plate = _upright(post, SIGN_SIZE, SIGN_HEIGHT - SIGN_SIZE / 2, SIGN_HEIGHT + SIGN_SIZE / 2)
        quad = _project(car, plate)
        if quad is None or car.x > post.x:
            return None
        x1, y1 = np.floor(quad.min(axis=0)).clip(0, (WIDTH, HEIGHT)).astype(int).tolist()
        x2, y2 = np.ceil(quad.max(axis=0)).clip(0, (WIDTH, HEIGHT)).astype(int).tolist()
        if x1 == x2 or y1 == y2:
            return None
        side = max(round(np.ptp(quad[:, 1]) * 1.3), 2)
        sprite = cv2.resize(
            self._artwork[post.class_id], (side, side), interpolation=cv2.INTER_AREA
        )
        corners = np.array([(0, 0), (side, 0), (side, side), (0, side)], np.float32) - 0.5
        warp = cv2.getPerspectiveTransform(corners, (quad - (x1, y1) - 0.5).astype(np.float32))
        layer = cv2.warpPerspective(sprite, warp, (x2 - x1, y2 - y1))
        region = frame[y1:y2, x1:x2]
        region[:] = (layer[..., :3] * 0.92 + region * (1 - layer[..., 3:] / 255)).clip(0, 255)
        return x1, y1, x2, y2


Corners = Sequence[tuple[float, float, float]]


def _upright(thing: _Crate | Post, width: float, bottom: float, top: float) -> Corners:
    left, right = thing.y + width / 2, thing.y - width / 2
    return [
        (thing.x, y, z) for y, z in ((left, top), (right, top), (right, bottom), (left, bottom))
    ]


def _depth(car: Car, x: float, y: float) -> float:
    return (x - car.x) * math.cos(car.heading) + (y - car.y) * math.sin(car.heading)


def _project(car: Car, corners: Corners, *, clamp: bool = False) -> Array | None:
    depths = [_depth(car, x, y) for x, y, _ in corners]
    if (max(depths) if clamp else min(depths)) < _NEAREST:
        return None
    points = []
    for (x, y, z), depth in zip(corners, depths, strict=True):
        right = (x - car.x) * math.sin(car.heading) - (y - car.y) * math.cos(car.heading)
        scale = FOCAL / max(depth, _NEAREST)
        points.append((WIDTH / 2 + right * scale, HEIGHT / 2 + (_CAMERA_HEIGHT - z) * scale))
    return np.array(points)


def _fill(frame: Picture, car: Car, corners: Corners, colour: Colour) -> None:
    points = _project(car, corners, clamp=True)
    if points is not None:
        cv2.fillConvexPoly(frame, (points * 2**_BITS).astype(np.int32), colour, cv2.LINE_AA, _BITS)
