"""The record of one physical sign."""

import math

from abc_perception.braking.evidence import Belief, Evidence
from abc_perception.braking.lane import Lane
from abc_perception.braking.motion import Motion
from abc_perception.braking.place import Place, View
from abc_perception.braking.settings import BrakeSettings

_SHORT_GAP_S, _SHORT_GAP_M = 1.5, 0.5
_JUST_SEEN_S, _AT_REST_M = 0.3, 0.05
_FAINT_SIZE = 0.03
"""Signs below this share of the frame's width are missed in many frames."""
_FAINT_GAP_S = 0.5
_PROOF_S, _PROOF_SHARE = 0.5, 0.45
_GLIMPSE_S, _REFUTED_S = 0.3, 1.0


class KnownSign:
    """All that is known about one sign: what it is, where it is, and whose it is."""

    def __init__(self, place: Place, now: float) -> None:
        self.place, self.evidence, self.lane = place, Evidence(), Lane()
        self.lane.see(place, now)
        self.belief = Belief()
        self.track_id = place.view.sign.track_id
        self.sighting = place.view.sign
        """The latest, at any level."""
        self.last_seen = now
        self.odd_boxes = 0
        """How many boxes in a row have been of the wrong size."""
        self.is_in_range = False
        """Whether it is past `brake_distance_m` or `brake_width_fraction`."""
        self.is_established = False
        """Whether it was steadily urgent while it grew as a real sign does."""
        self.is_off_the_path = False
        """Whether the car has taken another road."""

    @property
    def is_light(self) -> bool:
        return 'light' in self.belief.label

    @property
    def is_settled(self) -> bool:
        """Whether it has been named for good, which a light never is."""
        belief = self.belief
        return belief.is_confirmed and belief.is_named and not self.is_light

    def is_believed(self, settings: BrakeSettings) -> bool:
        """An urgent sign counts from its first frame, and any other once it is confirmed."""
        evidence, is_faint = self.evidence, self.place.view.size < _FAINT_SIZE
        if self.belief.is_confirmed:
            # A light that is dropped by mistake is soon seen again, as the car halts in its view.
            is_light = self.is_light
            is_glimpse = (is_faint or is_light) and evidence.seen_s < _GLIMPSE_S
            return not is_glimpse or evidence.absent_s <= (_GLIMPSE_S if is_light else _REFUTED_S)
        is_due_back = is_faint and evidence.missed_s < _FAINT_GAP_S
        return self.belief.is_urgent and (is_due_back or not evidence.is_gone(settings))

    def objection(self, settings: BrakeSettings) -> str:
        """Say why the sign is not for this lane, or nothing if it is."""
        return self.lane.objection(self.place, self.belief.label, settings)

    def lies_under(self, view: View, now: float) -> bool:
        """Whether this is an urgent sign or a light, and is now where that box is."""
        is_current = now - self.last_seen <= _JUST_SEEN_S or self.place.moved < _AT_REST_M
        return (
            is_current
            and (self.belief.is_urgent or self.is_light)
            and self.place.view.overlaps(view)
        )

    def may_return(self, now: float) -> bool:
        """Whether a sign with a new track id could be this one."""
        is_recent = now - self.last_seen <= _SHORT_GAP_S or self.place.moved <= _SHORT_GAP_M
        return is_recent or self.place.farthest > 0

    def is_history(self, now: float) -> bool:
        """Whether the sign is long unseen, and either left behind or of no concern."""
        if now - self.last_seen <= _SHORT_GAP_S:
            return False
        is_behind = self.place.moved > max(self.place.depth.farthest, 0) + _SHORT_GAP_M
        return is_behind or not self.belief.matters

    def follow(self, car: Motion, settings: BrakeSettings) -> None:
        """Bring up to date what depends on where the car is now."""
        place = self.place
        self.is_off_the_path = self.evidence.is_gone(settings) and (
            (self.is_off_the_path and place.farthest <= 0)
            or self.lane.has_turned_off(place, car.curvature)
        )
        if self.belief.is_urgent and place.depth.has_grown and not self.is_established:
            evidence = self.evidence
            self.is_established = (
                evidence.seen_s >= _PROOF_S and evidence.steadiness(_PROOF_S) > _PROOF_SHARE
            )
        nearness = 0.0
        if settings.brake_width_fraction:
            width = place.view.sign.width / place.view.pixels * place.view.size
            nearness = width / settings.brake_width_fraction
        if settings.brake_distance_m:
            estimate = place.likely if place.depth.is_known else math.inf
            measured = place.view.sign.distance
            distance = min(estimate, measured) if measured > 0 else estimate
            nearness = max(nearness, settings.brake_distance_m / max(distance, 1e-6))
        self.is_in_range = nearness >= (0.7 if self.is_in_range else 1)
