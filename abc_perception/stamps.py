"""Judge the time stamps that a camera puts on its frames."""

from typing import Any

NANOSECONDS = 10**9


def stamp_of(message: Any) -> int:
    """Return a message's header stamp in nanoseconds."""
    stamp = message.header.stamp
    return int(stamp.sec) * NANOSECONDS + int(stamp.nanosec)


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
