"""Judge the time stamps that a camera puts on its frames."""

import math
from typing import Any

NANOSECONDS = 10**9

_LONGEST_TRANSIT_S = 0.25
"""A steady age up to this is taken for the true one."""
_LARGEST_OFFSET_S, _OTHER_CLOCK_S = 1.2, 30.0
_ASSUMED_DELAY_S = 0.2
_UNSTAMPED_DELAY_S = 0.1
_JUMP_S, _SILENCE_S = 0.2, 1.0
_SETTLING_S = 3.0
_DRIFT = 1e-3


def nanoseconds(time: Any) -> int:
    """Convert a Time or Duration message."""
    return int(time.sec) * NANOSECONDS + int(time.nanosec)


def stamp_of(message: Any) -> int:
    """Return a message's header stamp in nanoseconds."""
    return nanoseconds(message.header.stamp)


class FreezeDetector:
    """Notices a stuck driver that sends one frame again and again."""

    def __init__(self) -> None:
        self._stamp, self._since = 0, 0.0

    def frozen_for(self, stamp: int, now: float) -> float:
        """Return for how many seconds this stamp has repeated. Zero stamps say nothing."""
        if stamp != self._stamp or not stamp:
            self._stamp, self._since = stamp, now
        return now - self._since


def is_clock_offset(age: float) -> bool:
    """Whether frames that are steadily this many seconds old are in truth badly stamped.

    Some drivers are up to a second off, and some stamp with the time since boot.
    """
    return age <= _LARGEST_OFFSET_S or age > _OTHER_CLOCK_S


class FrameClock:
    """Tells how old frames truly are, from stamps that may have a steady offset."""

    def __init__(self) -> None:
        self.offset = 0.0
        """The seconds of the frames' age that are put down to the camera's clock."""
        self._usual_age = math.inf
        self._stamp, self._age, self._now = 0, 0.0, 0.0
        self._jumped_at = -math.inf
        self._settles_at = math.inf
        self._stepped_back = self._has_jumped = False

    def delay(self, stamp: int, age: float, now: float) -> float:
        """Return a frame's true age. `age` is by the ROS clock, and `now` is on a steady one."""
        if not stamp:
            return _UNSTAMPED_DELAY_S
        if self._stamp:
            self._notice_jumps((stamp - self._stamp) / NANOSECONDS, age, now)
        self._usual_age = min(age, self._usual_age + _DRIFT * (now - self._now))
        self._stamp, self._age, self._now = stamp, age, now

        usual = self._usual_age
        is_true = -_JUMP_S / 4 <= usual <= _LONGEST_TRANSIT_S
        is_offset = not is_true and (self._has_jumped or is_clock_offset(usual))
        self.offset = usual if is_offset else 0.0
        return age - usual + _ASSUMED_DELAY_S if is_offset else max(age, 0)

    def _notice_jumps(self, stamp_step: float, age: float, now: float) -> None:
        """Learn the usual age anew after a clock has jumped or the camera has restarted."""
        gap = now - self._now
        ros_step = stamp_step + age - self._age
        if abs(ros_step - gap) > max(_JUMP_S, gap) or stamp_step < -_OTHER_CLOCK_S:
            self._jumped_at, self._has_jumped = now, True
        elif stamp_step < -_JUMP_S or gap > _SILENCE_S:
            # Frames that only fall behind never go back in time. The car waits to be sure.
            self._settles_at, self._stepped_back = now + _SETTLING_S, stamp_step < 0
        if now - self._jumped_at < 2 * _LONGEST_TRANSIT_S:
            self._usual_age = age
        if now >= self._settles_at:
            self._has_jumped |= self._stepped_back and age > self._usual_age + _JUMP_S
            self._usual_age, self._settles_at = age, math.inf
