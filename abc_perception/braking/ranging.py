"""Estimate a sign's depth from how it grows while the car travels.

A sign's remoteness is its calibrated distance where perception gives one, and else the frame's
width over the sign's size. Either falls in proportion to the car's travel, so a straight line
through the sightings says after how much more travel the car is there. That holds whatever the
lens, the sign's size and the unit of travel are.
"""

import math
from dataclasses import dataclass
from statistics import median

_STEEPEST, _TYPICAL, _FLATTEST = 1 / 0.017, 1 / 0.06, 1 / 0.13
"""Slopes without a calibration: from a 6 cm sign through a 120° lens to 15 cm through 60°."""
_NO_GROWTH_UNCALIBRATED, _NO_GROWTH_CALIBRATED = 1 / 0.3, 0.2
_ERROR_SHARE, _ERROR_PIXELS = 0.03, 1.5
_GROWTH_BIAS = 0.07
"""Boxes tend to be too large for small signs and too small for large ones."""
_TELLING_PIXELS, _CLEAR_PIXELS = 20, 30
"""Boxes below the first are often half as large again as their sign."""
_SAME_SIZE, _FEWEST_RECENT = 1.25, 3
_INDEPENDENT_SIGHTINGS = 10
"""A box's errors last for many frames, so more sightings than this are no more certain."""
_MOST_SIGHTINGS = 80
_SLOPE_DOUBT_WITH_ODOMETRY, _SLOPE_DOUBT_WITHOUT = 0.04, 0.2
_SURE = 2.0
"""Standard deviations."""


@dataclass(frozen=True)
class Depth:
    """Along the camera's axis at the last sighting, in the unit of the car's travel."""

    nearest: float
    likely: float
    farthest: float
    is_known: bool = False
    """By a calibration or by growth. Otherwise only the range of lenses and signs bounds it."""
    has_grown: bool = False
    fails_to_grow: bool = False
    """The car moves far less than its travel says, or the sign moves with it."""
    metre: float = 1.0
    """The travel that surely covers a metre."""
    gain: float = 1.0
    """The metres that a unit of travel covers, if those are clearly more than one."""


@dataclass
class _Sighting:
    travel: float
    remoteness: float
    weight: float
    count: int = 1


class Ranging:
    """The sightings of one sign."""

    def __init__(self, *, is_calibrated: bool) -> None:
        self.is_calibrated = is_calibrated
        self._sightings: list[_Sighting] = []
        self._travel = self._pixels = 0.0

    def add(self, travel: float, remoteness: float, pixels: float) -> None:
        """Note a sighting. Those from one spot are averaged, so that waiting adds no weight."""
        self._travel, self._pixels = travel, pixels
        last = self._sightings[-1] if self._sightings else None
        if (
            last
            and abs(travel - last.travel) < 0.002
            and abs(remoteness / last.remoteness - 1) < 0.2
        ):
            last.count += 1
            last.remoteness += (remoteness - last.remoteness) / last.count
            return
        error_pixels = _ERROR_PIXELS * (1 if pixels >= _TELLING_PIXELS else 2)
        error = remoteness * math.hypot(_ERROR_SHARE, error_pixels / pixels)
        self._sightings.append(_Sighting(travel, remoteness, error**-2))
        if len(self._sightings) > _MOST_SIGHTINGS:
            del self._sightings[1 : _MOST_SIGHTINGS * 3 // 4 : 2]

    def restart(self) -> None:
        """Keep only the last sighting."""
        del self._sightings[:-1]

    @property
    def is_empty(self) -> bool:
        return not self._sightings

    @property
    def grows_at_rest(self) -> bool:
        """Whether the sign comes closer although no travel is known."""
        first, last = self._sightings[0], self._sightings[-1]
        return (
            len(self._sightings) > 2
            and abs(last.travel - first.travel) < 0.01
            and first.remoteness > 1.3 * last.remoteness
        )

    def depth(self, *, has_odometry: bool) -> Depth:
        slope, doubt = self._fit()
        usual = 1 if self.is_calibrated else _STEEPEST
        if self._fails_to_grow(slope + _SURE * doubt):
            first = self._within(_SAME_SIZE)[0]
            depth = first.travel + first.remoteness / usual - self._travel
            return Depth(depth, depth, depth, fails_to_grow=True)

        has_grown = slope > 2 * _SURE * doubt and self._pixels >= _TELLING_PIXELS
        if self.is_calibrated:
            slopes = self._calibrated_slopes(slope, doubt, has_odometry)
        elif has_grown:
            slopes = slope + _SURE * math.hypot(doubt, _GROWTH_BIAS * slope), slope, slope - doubt
        else:
            least = _TYPICAL if self._pixels >= _CLEAR_PIXELS else _STEEPEST / 2
            steepest = max(slope + _SURE * doubt, least)
            if slope - _SURE * doubt < _STEEPEST:
                steepest = min(steepest, _STEEPEST)
            slopes = steepest, _TYPICAL, _FLATTEST

        is_known = self.is_calibrated or has_grown
        metre = gain = 1.0
        if is_known and not has_odometry:
            metre = 1 if self.is_calibrated else max(_FLATTEST / slopes[1], 1)
            gain = max(slopes[1] / usual, 1)
        nearest, likely, farthest = map(self._depth_for, slopes)
        return Depth(nearest, likely, farthest, is_known, has_grown, False, metre, gain)

    def _calibrated_slopes(
        self, slope: float, doubt: float, has_odometry: bool
    ) -> tuple[float, float, float]:
        """The slope should be 1. Growth overrules that only where it shows the sign nearer."""
        prior = _SLOPE_DOUBT_WITH_ODOMETRY if has_odometry else _SLOPE_DOUBT_WITHOUT
        sure = _SURE if self._pixels >= _CLEAR_PIXELS else 2 * _SURE
        if slope - 1 < sure * math.hypot(prior, doubt):
            trust = prior**2 / (prior**2 + doubt**2)
            slope, doubt = 1 + (max(slope, 1 - prior) - 1) * trust, prior * math.sqrt(1 - trust)
        return slope + doubt, slope, max(slope - doubt, slope / 2)

    def _fails_to_grow(self, steepest: float) -> bool:
        """The boxes of the smallest signs are all much the same size, so they prove little."""
        least = _NO_GROWTH_CALIBRATED if self.is_calibrated else _NO_GROWTH_UNCALIBRATED
        first, last = self._sightings[0], self._sightings[-1]
        due_growth = (last.travel - first.travel) * least / last.remoteness
        return steepest < least and due_growth > (0.2 if self._pixels >= _TELLING_PIXELS else 1)

    def _fit(self) -> tuple[float, float]:
        """Return the fall in remoteness for a unit of travel, and its standard deviation."""
        rows = [(s.weight, s.travel, s.remoteness) for s in self._within(2.5)]
        total = sum(weight for weight, _, _ in rows)
        centre = sum(weight * travel for weight, travel, _ in rows) / total
        spread = sum(weight * (travel - centre) ** 2 for weight, travel, _ in rows)
        if spread < 1e-12:
            return 0.0, 1e6
        slope = sum(weight * (centre - travel) * value for weight, travel, value in rows) / spread
        return slope, math.sqrt(max(len(rows) / _INDEPENDENT_SIGHTINGS, 1) / spread)

    def _depth_for(self, slope: float) -> float:
        """Go by the latest sightings, and by their median since one box may be far off."""
        recent = max(self._within(_SAME_SIZE), self._sightings[-_FEWEST_RECENT:], key=len)
        return median(s.travel + s.remoteness / slope for s in recent) - self._travel

    def _within(self, factor: float) -> list[_Sighting]:
        limit = self._sightings[-1].remoteness * factor
        return [sighting for sighting in self._sightings if sighting.remoteness <= limit]
