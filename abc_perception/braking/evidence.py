"""What the frames so far say that one sign is. Its queries change nothing."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from abc_perception.braking.actions import (
    ACTIONS,
    Action,
    Table,
    deciding_label,
    lamp_colour,
    table_key,
)
from abc_perception.braking.settings import BrakeSettings
from abc_perception.hierarchy import UNKNOWN
from abc_perception.results import Sign

_REMEMBERED_READINGS = 40
_REMEMBERED_LOOKS = 400
_CONFIRM_S = _RELEASE_S = 0.09
"""Three frames at 30 Hz."""
_SURELY_CONFIRMED_S = 0.5
"""No `confirm_frames` may be so high that a sign is never confirmed."""
_NEW_COLOUR_S = 0.12
_URGENT_SHARE = 0.25
"""A sign is urgent if this share of the recent readings says so."""


@dataclass(frozen=True)
class Belief:
    """What a sign most likely asks for."""

    entry: str | float = 'ignore'
    """From the table of actions."""
    label: str = ''
    is_urgent: bool = False
    is_named: bool = False
    """False for an urgent sign that no later level has explained yet."""
    is_confirmed: bool = False

    @property
    def action(self) -> Action:
        return ACTIONS.get(str(self.entry), Action.IGNORE)

    @property
    def matters(self) -> bool:
        return self.is_confirmed and self.entry != 'ignore'


@dataclass
class _Reading:
    """What the levels said about the sign in one frame."""

    frame: int
    seconds: float
    weight: float
    levels: dict[int, Sign] = field(default_factory=dict)
    entry: str | float = 'ignore'
    label: str = ''
    is_urgent: bool = False
    is_final: bool = False
    rank: int = 0
    """2 if the last level named the sign, 1 if only a group's entry applies, else 0."""

    def judge(self, table: Table, level_count: int) -> None:
        signs = [self.levels[level] for level in sorted(self.levels, reverse=True)]
        self.is_urgent, self.is_final = signs[0].urgent, max(self.levels) >= level_count
        # A level that a finer one has overturned no longer counts.
        labels = [
            table_key(s.label) for s in signs if s.label != UNKNOWN and s.urgent == self.is_urgent
        ]
        deciding = deciding_label(table, labels)
        self.label = labels[0] if labels else ''
        self.entry = table[deciding] if deciding else 'stop' if self.is_urgent else 'ignore'
        self.rank = 2 if self.is_final and signs[0].label != UNKNOWN else int(deciding is not None)


class Evidence:
    """Takes every level's view of a sign, in any order, and the frames that missed it."""

    def __init__(self) -> None:
        self._readings: deque[_Reading] = deque(maxlen=_REMEMBERED_READINGS)
        self._looks: deque[tuple[float, _Reading | None]] = deque(maxlen=_REMEMBERED_LOOKS)
        self._seconds_as_light = {True: 0.0, False: 0.0}
        self.seen_s = 0.0
        self.missed_frames, self.missed_s = 0, 0.0
        """Since the last sighting."""
        self.absent_s = 0.0
        """The part of `missed_s` in which the sign should have been visible."""

    def read(
        self,
        sign: Sign,
        *,
        level: int,
        level_count: int,
        frame: int,
        seconds: float,
        weight: float,
        table: Table,
    ) -> None:
        """Note one level's view. `seconds` is the time that a frame stands for."""
        reading = next((r for r in reversed(self._readings) if r.frame == frame), None)
        if not reading or level in reading.levels:
            if self._readings and not self._readings[-1].label:
                self._readings.pop()  # Frames in which no level was sure must not crowd out others.
            reading = _Reading(frame, seconds, weight)
            self._readings.append(reading)
            self._looks.append((seconds, reading))
            self.seen_s += seconds
            self.glimpse()
        reading.levels[level] = sign
        reading.judge(table, level_count)
        if reading.is_final and reading.label:
            self._follow_kind(reading)
            self._follow_colour()

    def glimpse(self) -> None:
        """Note that the sign is there, without a reading."""
        self.missed_frames, self.missed_s, self.absent_s = 0, 0.0, 0.0

    def miss(self, seconds: float, *, should_be_visible: bool) -> None:
        self.missed_frames += 1
        self.missed_s += seconds
        if should_be_visible:
            self.absent_s += seconds
            if self.absent_s <= 2:
                self._looks.append((seconds, None))

    def is_gone(self, settings: BrakeSettings) -> bool:
        """Whether more than a stray frame has missed the sign."""
        return self.missed_frames >= settings.release_frames and self.missed_s >= _RELEASE_S

    def steadiness(self, seconds: float) -> float:
        """Return the share of this time, up to the last sighting, in which it was recognised."""
        total = recognised = 0.0
        for length, reading in reversed(self._looks):
            if total < seconds and (reading or total):
                total += length
                recognised += length * bool(reading and reading.label)
        return recognised / total if total else 0.0

    def belief(self, settings: BrakeSettings) -> Belief:
        """Weigh the recent readings. The newest wins for the moment if it is more cautious."""
        readings = self._telling_readings()
        urgent = [reading for reading in readings if reading.is_urgent]
        is_mostly_urgent = bool(urgent) and _weight(urgent) >= _URGENT_SHARE * _weight(readings)
        voters = urgent if is_mostly_urgent else [r for r in readings if not r.is_urgent]
        belief = _vote(voters, settings)
        newest = readings[-1]
        is_news = newest.is_urgent and not self.is_gone(settings)
        if is_news and (newest.rank == 2 or not is_mostly_urgent):
            latest = _vote([newest] if newest.rank == 2 else urgent, settings)
            if latest.action > belief.action:
                return Belief(latest.entry, latest.label, True, latest.is_named)
        return belief

    def _telling_readings(self) -> list[_Reading]:
        """An urgent frame whose last level is still to come is expected to end as the last did."""
        *earlier, newest = self._readings
        is_repeat = (
            earlier
            and earlier[-1].is_final
            and newest.is_urgent
            and any(sign.urgent for sign in earlier[-1].levels.values())
        )
        return earlier if is_repeat and not newest.is_final else [*earlier, newest]

    def _follow_kind(self, reading: _Reading) -> None:
        """Drop a reading that takes what has long been a sign for a light, or the reverse."""
        is_light = 'light' in reading.label
        self._seconds_as_light[is_light] += reading.seconds
        as_other = self._seconds_as_light[not is_light]
        is_outvoted = as_other > max(self._seconds_as_light[is_light], _SURELY_CONFIRMED_S)
        if is_outvoted and len(self._readings) > 1:
            self._readings = deque(
                (other for other in self._readings if other is not reading), _REMEMBERED_READINGS
            )

    def _follow_colour(self) -> None:
        """Once a light has clearly changed, forget what it showed before."""
        finals = [reading for reading in self._readings if reading.is_final]
        if finals and (colour := lamp_colour(finals[-1].label)):
            run = list(takewhile(lambda r: lamp_colour(r.label) == colour, reversed(finals)))
            is_light = _weight([r for r in finals if 'light' in r.label]) > _weight(finals) / 2
            if (
                is_light
                and len(run) >= 2
                and sum(reading.seconds for reading in run) >= _NEW_COLOUR_S
            ):
                while self._readings[0] is not run[-1]:
                    self._readings.popleft()


def _weight(readings: Sequence[_Reading]) -> float:
    return sum(reading.weight for reading in readings if reading.label)


def _vote(readings: Sequence[_Reading], settings: BrakeSettings) -> Belief:
    rank = max(reading.rank for reading in readings)
    entries: dict[str | float, list[_Reading]] = defaultdict(list)
    for reading in readings:
        if reading.rank == rank:
            entries[reading.entry].append(reading)
    winners = max(entries.values(), key=_weight)
    labels: dict[str, float] = defaultdict(float)
    for reading in [reading for reading in winners if reading.is_final] or winners:
        labels[reading.label] += reading.weight

    is_urgent = winners[0].is_urgent
    support = readings if is_urgent else winners
    seconds = sum(reading.seconds for reading in support)
    if is_urgent or winners[0].entry in ACTIONS:
        is_confirmed = len(support) >= settings.confirm_frames and seconds >= _CONFIRM_S
        is_confirmed |= len(support) >= 2 and seconds >= _SURELY_CONFIRMED_S
    else:
        is_confirmed = len(support) >= 2 and seconds >= _CONFIRM_S / 2
    label = max(labels, key=lambda label: labels[label])
    return Belief(winners[0].entry, label, is_urgent, rank > 0, is_confirmed)
