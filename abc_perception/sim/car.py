"""The simulated car. Lengths are in metres."""

import math
from dataclasses import dataclass

_LONGEST_STEP_S = 0.01


@dataclass
class Car:
    """The camera's pose and speed. With no timeout of its own, it obeys a command for ever."""

    x: float = 0
    y: float = 0
    heading: float = 0
    speed: float = 0
    acceleration: float = 1.0
    deceleration: float = 1.5
    lag_s: float = 0
    """The time constant with which the motor follows a small change."""

    @property
    def position(self) -> complex:
        return complex(self.x, self.y)

    def turn_rate_for(self, speed: float, turn_rate: float) -> float:
        """Return the turn rate that keeps to a command's curve at the car's present speed."""
        return turn_rate * min(self.speed / speed, 5) if speed * self.speed > 0 else turn_rate

    def drive(self, speed: float, turn_rate: float, seconds: float) -> None:
        """Move on, changing speed no faster than the motor and brakes can."""
        steps = max(math.ceil(seconds / _LONGEST_STEP_S), 1)
        step = seconds / steps
        for _ in range(steps):
            change = speed - self.speed
            if self.lag_s > step and abs(change) > 0.02:
                change *= step / self.lag_s
            most = (self.deceleration if change * self.speed < 0 else self.acceleration) * step
            self.speed += min(max(change, -most), most)
            self.heading += turn_rate * step
            self.x += self.speed * math.cos(self.heading) * step
            self.y += self.speed * math.sin(self.heading) * step
