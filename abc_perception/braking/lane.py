"""Tell this lane's signs from those of other lanes and roads. In doubt, a sign is this lane's."""

import math
from collections import deque
from collections.abc import Iterable

from abc_perception.braking.actions import is_round
from abc_perception.braking.place import Place
from abc_perception.braking.settings import BrakeSettings

_MEMORY_S, _FEWEST_SIGHTINGS = 0.4, 3
_AHEAD_M = 0.04
"""A sign this close to the middle of the path is on neither side."""
_EDGE_ON, _STILL_EDGE_ON = 0.5, 0.8
"""Width over height. The first is that of a sign that is turned 60° away."""
_ROADSIDE_M = 0.5
_TURNING_CURVATURE, _TURNED_ANGLE = 0.5, 0.35


class Lane:
    """Where one sign stood, against the car's path, in its recent sightings."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, tuple[float, float], bool]] = deque()
        self._least_offset = math.inf
        self._is_edge_on = False

    def see(self, place: Place, now: float) -> None:
        view, offsets = place.view, place.offsets
        if view.is_cut_off and self._recent:
            return
        # On a straight path, a sign that is turned away can only seem to widen from close by.
        has_turned = abs(view.pose.heading - place.first_view.pose.heading) > _TURNED_ANGLE
        limit = _STILL_EDGE_ON if self._is_edge_on and not has_turned else _EDGE_ON
        is_narrow = not view.is_cut_off and view.sign.width < limit * view.sign.height
        self._recent.append((now, offsets, is_narrow))
        while len(self._recent) > _FEWEST_SIGHTINGS and now - self._recent[0][0] > _MEMORY_S:
            self._recent.popleft()
        self._is_edge_on = self._mostly(is_narrow for _, _, is_narrow in self._recent)
        self._least_offset = min(self._least_offset, abs(offsets[0]))

    def objection(self, place: Place, label: str, settings: BrakeSettings) -> str:
        """Say why the sign is not for this lane, or nothing if it is."""
        side, reach = settings.sign_side, settings.max_sign_offset_m
        if (side == 'right' and self._mostly(min(o) > _AHEAD_M for _, o, _ in self._recent)) or (
            side == 'left' and self._mostly(max(o) < -_AHEAD_M for _, o, _ in self._recent)
        ):
            return f'it is not on the {side} (sign_side)'
        # The road may bend towards a sign that has already left the view.
        if (
            reach
            and self._mostly(_is_beyond(offsets, reach) for _, offsets, _ in self._recent)
            and _is_beyond(place.offsets, reach)
        ):
            return f'it is over {reach} m to the side (max_sign_offset_m)'
        # Lights are narrow anyway, and so may be whatever a user's own model knows.
        is_square = is_round(label) or label in ('yield', 'crosswalk')
        return 'it faces another road' if is_square and self._is_edge_on else ''

    def has_turned_off(self, place: Place, curvature: float) -> bool:
        """Whether the car has taken another road, and so will pass far from the sign."""
        if abs(curvature) < _TURNING_CURVATURE and abs(place.turned) < _TURNED_ANGLE:
            return False
        return _is_beyond(place.offsets, max(_ROADSIDE_M, self._least_offset + 0.2))

    def _mostly(self, flags: Iterable[bool]) -> bool:
        return sum(flags) > len(self._recent) * 2 / 3


def _is_beyond(offsets: tuple[float, float], reach: float) -> bool:
    return min(offsets) > reach or max(offsets) < -reach
