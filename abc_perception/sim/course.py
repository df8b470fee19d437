"""A straight track with signs beside it, and a car on it. Lengths are in metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from abc_perception.errors import InputError
from abc_perception.sim.artwork.signs import CLASS_COUNT

SIGN_SIZE = 0.08
SIGN_HEIGHT = 0.17
DEMO_COURSE = ('1 2.2 -0.25', '12 3.9 -0.25', '14 5.8 -0.25')
"""A limit of 30, a priority road and a stop sign."""

_ACCELERATION, _DECELERATION = 1.0, 1.5


@dataclass(frozen=True)
class Post:
    """A sign that faces the start. x runs along the track, and y to the left."""

    class_id: int
    x: float
    y: float


def parse_course(entries: Sequence[str]) -> list[Post]:
    """Read signs that are written as "GTSRB-id x y"."""
    posts = []
    for entry in entries:
        try:
            class_id, x, y = entry.split()
            post = Post(int(class_id), float(x), float(y))
        except ValueError as error:
            raise InputError(
                f'a sign must be "GTSRB-id x y", like "14 3 -0.25", not "{entry}"'
            ) from error
        if not (0 <= post.class_id < CLASS_COUNT and math.isfinite(post.x + post.y)):
            raise InputError(
                f'the sign "{entry}" needs an id from 0 to {CLASS_COUNT - 1} and a place'
            )
        posts.append(post)
    return posts


@dataclass
class Car:
    """A pose and a speed. It has no timeout of its own: it obeys its last command for ever."""

    x: float = 0
    y: float = 0
    heading: float = 0
    speed: float = 0

    def drive(self, speed: float, turn_rate: float, seconds: float) -> None:
        """Move on, changing speed no faster than the motor and brakes can."""
        change = speed - self.speed
        most = (_DECELERATION if change * self.speed < 0 else _ACCELERATION) * seconds
        self.speed += min(max(change, -most), most)
        self.heading += turn_rate * seconds
        self.x += self.speed * math.cos(self.heading) * seconds
        self.y += self.speed * math.sin(self.heading) * seconds
