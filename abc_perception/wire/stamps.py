"""Judge the time stamps that a camera puts on its frames."""

from typing import Any

NANOSECONDS = 10**9


def nanoseconds(time: Any) -> int:
    """Convert a Time or Duration message."""
    return int(time.sec) * NANOSECONDS + int(time.nanosec)


def stamp_of(message: Any) -> int:
    """Return a message's header stamp in nanoseconds."""
    return nanoseconds(message.header.stamp)


class FreezeDetector:
    """Notices a stuck driver that sends one frame again and again."""

    def __init__(self) -> None:
        """Start with no stamp seen."""
        self._stamp, self._since = 0, 0.0

    def frozen_for(self, stamp: int, now: float) -> float:
        """Return for how many seconds this stamp has repeated. Zero stamps say nothing."""
        if stamp != self._stamp or not stamp:
            self._stamp, self._since = stamp, now
        return now - self._since
