"""A car on a road with signs, lights and stop lines."""

from collections.abc import Sequence
from dataclasses import replace

from abc_perception.sim.car import Car
from abc_perception.sim.course import STOP_LINE, TRAFFIC_LIGHT, Post
from abc_perception.sim.road import Road

_LINE_SEEN_FROM_M, _LINE_SEEN_TO_M = 1.2, 0.3
_WAITING_WITHIN_M = 2.5


class World:
    """Moves the car, keeps its progress along the road, and switches the lights."""

    def __init__(self, road: Road, posts: Sequence[Post], car: Car, *, red_time_s: float) -> None:
        """A `traffic_light` turns green once the car has stood before it for `red_time_s`."""
        self.road, self.car = road, car
        self.along = road.progress(car.position, car.x)
        self._posts, self._red_time_s = posts, red_time_s
        self._waited = {post: 0.0 for post in posts if post.label == TRAFFIC_LIGHT}

    @property
    def posts(self) -> list[Post]:
        """As they look now."""
        return [
            replace(post, label='green_light' if self._is_green(post) else 'red_light')
            if post.label == TRAFFIC_LIGHT
            else post
            for post in self._posts
        ]

    def drive(self, speed: float, turn_rate: float, seconds: float) -> None:
        self.car.drive(speed, turn_rate, seconds)
        self.along = self.road.progress(self.car.position, self.along)
        for post in self._waited:
            is_before_it = 0 < post.x - self.along < _WAITING_WITHIN_M
            self._waited[post] += seconds * (is_before_it and self.car.speed == 0)

    def steering(self) -> float:
        """Return the curvature that keeps the car in its lane."""
        return self.road.curvature_to_follow(self.car, self.along)

    def stop_line_ahead(self) -> float | None:
        """Return the distance to a stop line, while a lane detector would see it."""
        ahead = (post.x - self.along for post in self._posts if post.label == STOP_LINE)
        return min((d for d in ahead if _LINE_SEEN_TO_M < d < _LINE_SEEN_FROM_M), default=None)

    def _is_green(self, light: Post) -> bool:
        return self._waited[light] >= self._red_time_s
