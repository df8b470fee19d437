"""Where the car should halt for a landmark."""

import math

from abc_perception.braking.landmark import Landmark
from abc_perception.braking.meanings import Action
from abc_perception.braking.settings import BrakeSettings

_AIM_M = 0.062
"""The car halts a little before this, in the middle of the 15 cm that competitions allow."""
_SURE_SHARE = 0.65
"""This much of `stop_distance_m` is left even if the landmark is as near as it may be."""
_LINE_BEFORE_M, _LINE_BEHIND_M = 1.0, 0.5
"""How far from its expected place a reported line may be."""
_NEXT_LINE_M = 0.3
_LOST_S = 0.7
_VIEW_MARGIN = 0.08
_LONG_OUT_OF_VIEW_M = 0.25


class Target:
    """The landmark, or the stop line that belongs to it."""

    def __init__(self, landmark: Landmark) -> None:
        self._landmark = landmark
        self._line: float | None = None

    def follow_line(self, line: float | None, travel: float, settings: BrakeSettings) -> None:
        """Take the car's travel at a reported line. It is remembered under the car's nose."""
        claim = self._landmark.claim

        def fits(place: float) -> bool:
            behind = place - travel - claim.ahead - settings.line_offset_m
            is_near = -_LINE_BEFORE_M - claim.margin <= behind <= _LINE_BEHIND_M + claim.margin
            return is_near and self._landmark.traits.kind != 'obstacle'

        if self._line is not None and not fits(self._line):
            self._line = None
        next_line = math.inf if self._line is None else self._line + _NEXT_LINE_M
        if line is not None and fits(line) and line < next_line:
            self._line = line

    def ahead(self, action: Action, travel: float, settings: BrakeSettings) -> float:
        """Return how far off the place is that the car must not reach."""
        if self._line is not None:
            return self._line - travel
        has_line = action not in (Action.HOLD, Action.BLOCK)
        return self._landmark.claim.ahead + settings.line_offset_m * has_line

    def room(self, action: Action, travel: float, settings: BrakeSettings) -> float:
        """Return how far the car may still drive. It keeps in view what it must see change."""
        landmark, gap = self._landmark, settings.stop_distance_m
        if landmark.place.estimate.is_stalled:
            return 0.0
        margin = landmark.claim.margin if self._line is None else 0
        if landmark.belief.missed_s > _LOST_S:  # Nearing it will teach nothing more.
            margin = min(margin, 0.3 + margin / 4)
        room = self.ahead(action, travel, settings) - max(gap + _AIM_M, _SURE_SHARE * gap + margin)
        if action in (Action.WAIT, Action.HOLD):
            room = min(room, self.until_out_of_view(_VIEW_MARGIN))
        return room

    def until_out_of_view(self, margin: float) -> float:
        """Return the least travel until it is within this share of the frame's edge."""
        claim = self._landmark.claim
        room = claim.ahead - self._landmark.place.last_view(claim.left, claim.curvature, margin)
        if room < -_LONG_OUT_OF_VIEW_M:
            return math.inf
        return room * max(1 - claim.margin / claim.ahead, 0.3) if room > 0 else room
