"""Seeded approaches to one sign, over the cars, cameras and tracks that teams have."""

import math
from dataclasses import dataclass

import numpy as np

from abc_perception.benchmarks.approaches.drive import Conditions
from abc_perception.sim.car import Car
from abc_perception.sim.course import TRAFFIC_LIGHT, Post
from abc_perception.sim.optics import Optics, focal_length
from abc_perception.sim.road import Curve, Road
from abc_perception.sim.world import World

RED_TIME_S = 6.0
"""Longer than the guard waits for a sign that it doubts."""
_LABELS = ('stop', 'stop', 'stop', 'no_entry', TRAFFIC_LIGHT)


@dataclass(frozen=True)
class Scenario:
    """One approach. A configured car has `sign_size_m`, a calibration and odometry."""

    seed: int
    is_configured: bool
    post: Post
    road: Road
    optics: Optics
    conditions: Conditions
    acceleration: float
    deceleration: float
    lag_s: float

    def world(self) -> World:
        car = Car(acceleration=self.acceleration, deceleration=self.deceleration, lag_s=self.lag_s)
        return World(self.road, [self.post], car, red_time_s=RED_TIME_S)


def scenario(seed: int, index: int) -> Scenario:
    """Return the approach with this number. Every other one is with a configured car."""
    rng = np.random.default_rng([seed, index])
    is_configured, speed = index % 2 == 0, rng.uniform(0.3, 2.0)
    # Slow cars meet the sign from near by, as they would after a corner.
    distance = rng.uniform(1.3, 2.0) + 0.4 * speed + 0.6 * speed**2
    side = -1 if rng.random() < 0.8 else 1
    post = Post(
        _LABELS[index // 2 % len(_LABELS)],
        distance,
        side * rng.uniform(0.15, 0.45),
        math.radians(rng.uniform(-15, 15)),
    )
    road = Road()
    if rng.random() < 1 / 3:
        radius, angle = rng.uniform(1.5, 4), math.radians(rng.uniform(15, 40))
        end = distance - rng.uniform(0, 1)
        road = Road((Curve(max(end - radius * angle, 0), radius, angle * rng.choice([-1, 1])),))
    conditions = Conditions(
        speed=speed,
        rate_hz=int(rng.choice([15, 20, 30, 30, 60])),
        camera_delay_s=rng.uniform(0.01, 0.1),
        motor_delay_s=rng.uniform(0, 0.04),
        dropped_share=rng.uniform(0, 0.15),
        odometry_scale=rng.uniform(0.97, 1.03) if is_configured else None,
        command_scale=rng.uniform(0.9, 1.1),
        weave=rng.uniform(0, 0.3),
    )
    return Scenario(
        seed=int(rng.integers(2**31)),
        is_configured=is_configured,
        post=post,
        road=road,
        optics=Optics(focal_length(rng.uniform(60, 120)), rng.uniform(0.06, 0.15)),
        conditions=conditions,
        acceleration=rng.uniform(1, 2.5),
        deceleration=rng.uniform(1, 2.5),
        lag_s=rng.uniform(0.02, 0.1),
    )
