"""Give each physical sign one id for as long as it stays in view, and say where to look for it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from abc_perception.arrays import Box
from abc_perception.vision.proposer import Candidate
from abc_perception.vision.sightings import Sighting

FORGET_AFTER = 1.0
"""Seconds that a track outlives its last clear sighting."""

MAX_GROWTH = 1.7
"""A box whose size differs by more than this factor from a tracked sign's shows something else."""

_ESTABLISHED = 2
"""After this many clear sightings, a sign is looked for and a faint sighting of it counts."""
_MAX_SHIFT, _MAX_SHIFT_AFTER_SWING = 1.5, 4.0
"""How far from its expected place a sign may turn up, in sign sizes."""
_SWING_SPEED = 20
"""In sign sizes a second. A fast turn blurs a sign away, and it comes back somewhere else."""
_MAX_FAINT_SHIFT = 0.5
_OTHER_KIND_COST = 0.7


@dataclass
class Track:
    """One physical sign. Points and speeds in the picture are complex numbers, x + y * 1j."""

    id: int
    box: Box
    urgent: bool
    seen: float
    clearly_seen: float
    clear_sightings: int = 1
    velocity: complex = 0
    class_ids: dict[int, int] = field(default_factory=dict)
    """What each level last was sure that it is."""
    late_log_odds: float | None = None
    """If it is urgent and only the thorough look found it, those of its candidate."""

    def expected_box(self, now: float) -> Box:
        shift = self.velocity * (now - self.seen)
        x1, y1, x2, y2 = self.box
        return x1 + shift.real, y1 + shift.imag, x2 + shift.real, y2 + shift.imag

    def max_shift(self, now: float) -> float:
        if self.clear_sightings < _ESTABLISHED:
            return _MAX_SHIFT
        return min(max(_SWING_SPEED * (now - self.seen), _MAX_SHIFT), _MAX_SHIFT_AFTER_SWING)

    def cost_of(self, sighting: Sighting, now: float) -> float:
        """Say how unlike this sign a sighting is. Infinity means that it is another."""
        size, new_size = _size(self.box), _size(sighting.box)
        moved = _centre(sighting.box) - _centre(self.box)
        # The car may have driven on or stopped since, so either place will do.
        shift = min(abs(moved), abs(moved - self.velocity * (now - self.seen))) / max(
            size, new_size
        )
        growth, other_kind = abs(math.log(new_size / size)), sighting.urgent != self.urgent
        if sighting.clear:
            fits = shift <= (_MAX_SHIFT if other_kind else self.max_shift(now))
        else:
            fits = (
                shift <= _MAX_FAINT_SHIFT
                and not other_kind
                and self.clear_sightings >= _ESTABLISHED
            )
        return (
            shift + growth + _OTHER_KIND_COST * other_kind
            if fits and growth <= math.log(MAX_GROWTH)
            else math.inf
        )

    def follow(self, sighting: Sighting, now: float) -> None:
        if now > self.seen:
            velocity = (_centre(sighting.box) - _centre(self.box)) / (now - self.seen)
            self.velocity = (self.velocity + velocity) / 2
        self.box, self.urgent, self.seen = sighting.box, sighting.urgent, now
        if sighting.clear:
            self.clearly_seen = now
            self.clear_sightings += 1


Tracked = list[tuple[Sighting, Track]]


class Tracker:
    """Matches each frame's sightings to the nearest tracks of a similar size. It delays nothing.

    Ids count from 1 and are never used again. With no time, or one that went back, all tracks
    start anew.
    """

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids, self._last_frame = count(1), 0.0

    def expected(
        self, time: float | None, log_odds: float, missed_s: float = math.inf
    ) -> list[Candidate]:
        """Return where signs should be now: established ones, and urgent ones that came late.

        An established sign's candidate has these log odds. A sign that had been missed for longer
        than `missed_s` in the last frame is left out.
        """
        return [
            Candidate(track.expected_box(time or 0), odds)
            for track in self._alive(time)
            if self._last_frame - track.seen <= missed_s
            if (odds := log_odds if track.clear_sightings >= _ESTABLISHED else track.late_log_odds)
            is not None
        ]

    def update(self, sightings: Sequence[Sighting], time: float | None) -> Tracked:
        """Pair each sighting of a new frame with its track. A faint one with none is dropped."""
        self._tracks, self._last_frame = self._alive(time), time or 0.0
        return self._follow(sightings, self._tracks, time or 0.0)

    def add_late(self, sightings: Sequence[Sighting], time: float | None, had: Tracked) -> Tracked:
        """Do the same for further sightings in the frame for which `update` gave `had`."""
        taken = {track.id for _, track in had}
        free = [track for track in self._tracks if track.id not in taken]
        pairs = self._follow(sightings, free, time or 0.0)
        for sighting, track in pairs:
            track.late_log_odds = sighting.log_odds if sighting.urgent else None
        return pairs

    def _follow(self, sightings: Sequence[Sighting], tracks: list[Track], now: float) -> Tracked:
        matches = _match(sightings, tracks, now)
        pairs = []
        for place, sighting in enumerate(sightings):
            if track := matches.get(place):
                track.follow(sighting, now)
            elif sighting.clear:
                track = Track(next(self._ids), sighting.box, sighting.urgent, now, now)
                self._tracks.append(track)
            else:
                continue
            pairs.append((sighting, track))
        return pairs

    def _alive(self, time: float | None) -> list[Track]:
        if time is None:
            return []
        return [t for t in self._tracks if t.seen <= time <= t.clearly_seen + FORGET_AFTER]


def _match(sightings: Sequence[Sighting], tracks: list[Track], now: float) -> dict[int, Track]:
    """Take the cheapest pairs first, and return each matched sighting's track by its place."""
    matches: dict[int, Track] = {}
    taken = set()
    for _, place, track in sorted(_pairs(sightings, tracks, now), key=lambda pair: pair[0]):
        if place not in matches and track.id not in taken:
            matches[place] = track
            taken.add(track.id)
    return matches


def _pairs(
    sightings: Sequence[Sighting], tracks: list[Track], now: float
) -> Iterator[tuple[float, int, Track]]:
    centres = [_centre(sighting.box) for sighting in sightings]
    for track in tracks if sightings else ():
        # Nothing farther off can match, so a crowded frame need not price every pair.
        reach = track.max_shift(now) * MAX_GROWTH * _size(track.box)
        reach, own = reach + abs(track.velocity) * (now - track.seen), _centre(track.box)
        for place, centre in enumerate(centres):
            if (
                abs(centre - own) <= reach
                and (cost := track.cost_of(sightings[place], now)) < math.inf
            ):
                yield cost, place, track


def _centre(box: Box) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def _size(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1], 1)
