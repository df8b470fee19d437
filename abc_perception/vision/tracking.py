"""Give each physical sign one id for as long as it stays in view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

FORGET_AFTER = 0.6
"""Seconds that a track outlives its last sighting."""

_MAX_SHIFT = 1.5
"""How far from its expected place a sign may turn up, in sign sizes."""
_MAX_GROWTH = math.log(1.7)
_REACH = _MAX_SHIFT * math.exp(_MAX_GROWTH)
"""No farther pair can match, so a crowded frame need not price them all."""
_OTHER_KIND_COST = 0.7


@dataclass
class _Track:
    id: int
    centre: complex
    size: float
    urgent: bool
    seen: float
    velocity: complex = 0


class Tracker:
    """Matches each frame's boxes to the nearest tracks of a similar size. It delays nothing."""

    def __init__(self) -> None:
        """Start with no tracks. Ids count from 1 and are never used again."""
        self._tracks: list[_Track] = []
        self._ids = count(1)

    def update(
        self, boxes: Sequence[Sequence[float]], urgent: Sequence[bool], time: float | None
    ) -> list[int]:
        """Return an id for each box. With no time, or one that went back, all tracks start anew."""
        now = time or 0.0
        self._tracks = [
            track
            for track in self._tracks
            if time is not None and 0 <= now - track.seen <= FORGET_AFTER
        ]
        found = [
            _Track(0, complex(x1 + x2, y1 + y2) / 2, max(x2 - x1, y2 - y1, 1), kind, now)
            for (x1, y1, x2, y2), kind in zip(boxes, urgent, strict=True)
        ]
        unmatched = {track.id: track for track in self._tracks}
        pairs = [
            (_cost(old, new), old.id, new)
            for old in self._tracks
            for reach in [_REACH * old.size + abs(old.velocity) * (now - old.seen)]
            for new in found
            if abs(new.centre - old.centre) <= reach
        ]
        for cost, track_id, new in sorted(pairs, key=lambda pair: pair[0]):
            if cost < math.inf and not new.id and track_id in unmatched:
                old = unmatched.pop(track_id)
                new.id, new.velocity = track_id, old.velocity
                if now > old.seen:
                    new.velocity += (
                        (new.centre - old.centre) / (now - old.seen) - old.velocity
                    ) / 2
        for new in found:
            new.id = new.id or next(self._ids)
        self._tracks = [*unmatched.values(), *found]
        return [new.id for new in found]


def _cost(old: _Track, new: _Track) -> float:
    moved = new.centre - old.centre
    # The car may have driven on or stopped since, so either place will do.
    shift = min(abs(moved), abs(moved - old.velocity * (new.seen - old.seen))) / max(
        old.size, new.size
    )
    growth = abs(math.log(new.size / old.size))
    if shift > _MAX_SHIFT or growth > _MAX_GROWTH:
        return math.inf
    return shift + growth + _OTHER_KIND_COST * (old.urgent != new.urgent)
