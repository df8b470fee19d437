"""Where the car should halt for a sign."""

import math

from abc_perception.braking.known_sign import KnownSign
from abc_perception.braking.motion import Motion
from abc_perception.braking.settings import BrakeSettings

_AIM_M = 0.06
"""Near the middle of the 15 cm before the target that competitions allow."""
_LINE_BEFORE_M, _LINE_BEHIND_M = 1.0, 0.5
"""How far before or behind a sign its stop line may be."""
_SAME_LINE_M = 0.3
_VIEW_MARGIN = 0.15


class Target:
    """The sign, or the stop line that belongs to it."""

    def __init__(self, known: KnownSign, car: Motion) -> None:
        self._known, self._car = known, car
        self._line: float | None = None

    def follow_line(self, line: float | None) -> None:
        """Take the car's travel at a reported line. It is remembered under the car's nose."""
        if self._line is not None and not self._is_near_sign(self._line):
            self._line = None
        is_next_line = (
            line is not None and self._line is not None and line > self._line + _SAME_LINE_M
        )
        if line is not None and self._is_near_sign(line) and not is_next_line:
            self._line = line

    def room(self, settings: BrakeSettings, *, keep_in_view: bool, probe: bool) -> float:
        """Return how far the car may still drive.

        A sign that turns up large may be small and near, or large and far. With `probe`, the car
        may go a part of the way that is safe in either case, and the sign's growth then tells.
        """
        place, travel = self._known.place, self._car.pose.travel
        depth = place.depth
        if self._known.is_in_range:
            return 0.0
        if self._line is None:
            ahead = min(place.nearest, place.likely - _AIM_M)
        else:
            ahead = self._line - travel - _AIM_M
        room = ahead - settings.stop_distance_m * depth.metre
        is_unclear = not (depth.is_known or depth.fails_to_grow) and depth.farthest > 0
        if probe and is_unclear and not place.view.is_large:
            room = max(room, place.probe_end - travel)
        if keep_in_view and not place.is_swinging_into_view:
            room = min(room, place.until_out_of_view(depth.nearest, _VIEW_MARGIN))
        return room

    def last_chance(self) -> float:
        """Return the most room there may be to halt before the line with the light in view."""
        place = self._known.place
        depth = place.depth.likely if place.depth.is_known else place.depth.farthest
        to_line = math.inf if self._line is None else self._line - self._car.pose.travel
        return min(place.until_out_of_view(depth, 0), to_line)

    def _is_near_sign(self, line: float) -> bool:
        place, ahead = self._known.place, line - self._car.pose.travel
        # A far light's size leaves open that it is near. It must not take a nearer sign's line.
        start = place.likely if self._known.is_light else place.nearest
        return start - _LINE_BEFORE_M <= ahead <= place.farthest + _LINE_BEHIND_M
