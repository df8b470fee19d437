"""Follow the car's own travel: by its odometry where that works, else by the commands it gets."""

import cmath
import math
from collections import deque
from dataclasses import dataclass

_HISTORY_S = 2.0
_ODOMETRY_TIMEOUT_S = 0.3
_STANDING_SPEED = 0.03
_SLOW_ACCELERATION, _BRISK_ACCELERATION = 1.0, 2.0
_BEST_BRAKES = 2.0
"""As a multiple of the deceleration that is sure."""
_CURVATURE_MEMORY_M = 0.3
_GAIN_MEMORY_S = 0.5
_LEAST_GAIN = 0.15
"""Odometry that reports less than this share of the commanded travel is taken to be stuck."""
_SURELY_STANDING_S, _ODOMETRY_NOISE = 1.0, 0.2
"""This long after the brakes should have stopped the car, a speed this low is only noise."""


@dataclass(frozen=True)
class Pose:
    """A place on the floor as x + iy, with y to the left of the first heading."""

    position: complex = 0j
    heading: float = 0.0
    travel: float = 0.0
    """The length of the path so far. Reversing takes it back."""
    least_travel: float = 0.0
    """The same for a car that is slow to start and quick to stop. With odometry they are equal."""

    def to_world(self, point: complex) -> complex:
        return self.position + point * cmath.rect(1, self.heading)

    def to_car(self, point: complex) -> complex:
        """Return a point of the floor as distance ahead + i times distance to the left."""
        return (point - self.position) * cmath.rect(1, -self.heading)


class Motion:
    """Dead reckoning. Without odometry, a metre is what a command of 1 covers in a second."""

    def __init__(self) -> None:
        self.pose = Pose()
        self.speed = 0.0
        self.curvature = 0.0
        """Of the path just driven, in 1/m and positive to the left."""
        self.has_odometry = False
        self.odometry_is_stuck = False
        self.gain = 1.0
        """How many m/s a command of 1 gives. It is only ever corrected upwards."""
        self.is_standing = True
        self.sent = (0.0, 0.0)
        """The speed and turn rate that the motors were last told."""
        self._history: deque[tuple[float, Pose]] = deque()
        self._measured = (0.0, 0.0)
        self._measured_at = self._last_rolling = -math.inf
        self._modelled_speed = self._least_speed = 0.0
        self._recent_modelled = self._recent_measured = 0.0

    def measure(self, speed: float, turn_rate: float, now: float) -> None:
        if math.isfinite(speed + turn_rate):
            self._measured, self._measured_at = (speed, turn_rate), now

    def advance(self, now: float, deceleration: float) -> float:
        """Move the pose on to this time, and return the seconds since the last call."""
        seconds = now - self._history[-1][0] if self._history else 0.0
        if self._history and seconds <= 0:
            return 0.0
        self._follow_command(seconds, deceleration)
        is_fresh = now - self._measured_at <= _ODOMETRY_TIMEOUT_S
        if is_fresh:
            self._compare_with_odometry(seconds)
        self.has_odometry = is_fresh and not self.odometry_is_stuck
        modelled = self._modelled_speed * (1 if self.odometry_is_stuck else self.gain)
        turn_rate = self.sent[1]
        if self.sent[0] * self._modelled_speed > 0:  # The car keeps to the command's curve.
            turn_rate *= min(self._modelled_speed / self.sent[0], 3)
        speed, turn_rate = self._measured if self.has_odometry else (modelled, turn_rate)
        distance = (self.speed + speed) / 2 * seconds
        share = 1.0
        if self._modelled_speed and not self.has_odometry:
            share = min(max(self._least_speed / self._modelled_speed, 0), 1)
        self._move(distance, distance * share, turn_rate * seconds)
        self.speed = speed

        if self._modelled_speed:
            self._last_rolling = now
        long_stopped = now - self._last_rolling > _SURELY_STANDING_S
        self.is_standing = abs(speed) < (_ODOMETRY_NOISE if long_stopped else _STANDING_SPEED)
        self._history.append((now, self.pose))
        while len(self._history) > 2 and now - self._history[1][0] > _HISTORY_S:
            self._history.popleft()
        return seconds

    def pose_at(self, time: float) -> Pose:
        """Return where the car was a moment ago, as when a frame was taken."""
        later_time, later = self._history[-1]
        for earlier_time, earlier in reversed(self._history):
            if earlier_time <= time < later_time:
                share = (time - earlier_time) / (later_time - earlier_time)
                return Pose(
                    earlier.position + (later.position - earlier.position) * share,
                    earlier.heading + (later.heading - earlier.heading) * share,
                    earlier.travel + (later.travel - earlier.travel) * share,
                    earlier.least_travel + (later.least_travel - earlier.least_travel) * share,
                )
            if earlier_time <= time:
                break
            later_time, later = earlier_time, earlier
        return later

    def _follow_command(self, seconds: float, deceleration: float) -> None:
        """Model two cars: one that gets as far as a real one might, and one that lags as much."""
        wanted, brakes = self.sent[0], deceleration / self.gain * seconds
        self._modelled_speed = _approach(
            self._modelled_speed, wanted, _BRISK_ACCELERATION * seconds, brakes
        )
        self._least_speed = _approach(
            self._least_speed, wanted, _SLOW_ACCELERATION * seconds, brakes * _BEST_BRAKES
        )

    def _compare_with_odometry(self, seconds: float) -> None:
        if self._modelled_speed <= 0 or self.sent[0] <= 0:
            return
        share = min(seconds / _GAIN_MEMORY_S, 1)
        self._recent_modelled += (self._modelled_speed - self._recent_modelled) * share
        self._recent_measured += (self._measured[0] - self._recent_measured) * share
        if self._recent_modelled > 0.6 * self.sent[0]:
            ratio = self._recent_measured / self._recent_modelled
            self.odometry_is_stuck = ratio < _LEAST_GAIN
            if abs(self._modelled_speed - self._recent_modelled) < 0.1 * self._modelled_speed:
                self.gain = max(ratio, 1.0)

    def _move(self, distance: float, least: float, turn: float) -> None:
        pose = self.pose
        step = cmath.rect(distance, pose.heading + turn / 2)
        self.pose = Pose(
            pose.position + step,
            pose.heading + turn,
            pose.travel + distance,
            pose.least_travel + least,
        )
        if distance > 1e-4:
            share = min(distance / _CURVATURE_MEMORY_M, 1)
            self.curvature += (turn / distance - self.curvature) * share


def _approach(speed: float, wanted: float, most_gain: float, most_loss: float) -> float:
    most = most_loss if (wanted - speed) * speed < 0 else most_gain
    return speed + min(max(wanted - speed, -most), most)
