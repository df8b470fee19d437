"""Play frames at the speed at which they were recorded."""

import time
from collections.abc import Callable

_LONGEST_GAP = 5.0
_FURTHEST_BEHIND = 0.2


class Pacer:
    """Sleeps until each frame is due. After a stall it goes on from there, and doesn't rush."""

    def __init__(self, *, speed: float, rate_hz: float, cancelled: Callable[[], bool]) -> None:
        """`rate_hz` serves for frames with no time, and for those whose time jumps."""
        self._speed, self._period, self._cancelled = speed, 1 / rate_hz, cancelled
        self._previous: float | None = None
        self._due = 0.0

    def wait_for(self, frame_time: float | None) -> None:
        """Return when the frame is due, or soon after being cancelled."""
        gap = self._period
        if frame_time is not None and self._previous is not None:
            recorded = frame_time - self._previous
            gap = min(recorded, _LONGEST_GAP) if recorded >= 0 else gap
        self._previous = frame_time
        self._due += gap / self._speed
        if time.monotonic() - self._due > _FURTHEST_BEHIND:
            self._due = time.monotonic()
        while (remaining := self._due - time.monotonic()) > 0 and not self._cancelled():
            time.sleep(min(remaining, 0.1))
