"""Keep one record for each physical sign, whatever track ids perception gives it."""

import math
from collections.abc import Iterator

from abc_perception.braking.actions import is_round
from abc_perception.braking.evidence import Belief, Evidence
from abc_perception.braking.lane import Lane
from abc_perception.braking.motion import Motion, Pose
from abc_perception.braking.place import Place, View
from abc_perception.braking.settings import BrakeSettings
from abc_perception.results import LevelResult

_MOST_SIGNS_A_FRAME = 16
"""It bounds the time for a frame. Urgent signs come first, and then the largest."""
_SHORT_GAP_S, _SHORT_GAP_M = 1.5, 0.5
_FAINT_SIZE = 0.03
"""Signs below this share of the frame's width are missed in many frames."""
_FAINT_GAP_S = _PROOF_S = 0.5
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
        self.is_in_range = False
        """Whether it is past `brake_distance_m` or `brake_width_fraction`."""
        self.is_established = False
        """Whether it was steadily urgent while it grew as a real sign does."""
        self.is_off_the_path = False
        """Whether the car has taken another road."""

    @property
    def is_settled(self) -> bool:
        """Whether it has been named for good, which a light never is."""
        belief = self.belief
        return belief.is_confirmed and belief.is_named and 'light' not in belief.label

    def is_believed(self, settings: BrakeSettings) -> bool:
        """An urgent sign counts from its first frame, and any other once it is confirmed."""
        evidence, is_faint = self.evidence, self.place.view.size < _FAINT_SIZE
        if self.belief.is_confirmed:
            is_glimpse = is_faint and evidence.seen_s < _GLIMPSE_S
            return not (is_glimpse and evidence.absent_s > _REFUTED_S)
        may_return = is_faint and evidence.missed_s < _FAINT_GAP_S
        return self.belief.is_urgent and (may_return or not evidence.is_gone(settings))

    def objection(self, settings: BrakeSettings) -> str:
        """Say why the sign is not for this lane, or nothing if it is."""
        return self.lane.objection(self.place, self.belief.label, settings)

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
                evidence.seen_s >= _PROOF_S and evidence.steadiness(_PROOF_S) > 0.7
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


class Signs:
    """The signs around the car."""

    def __init__(self, car: Motion) -> None:
        self._car = car
        self._known: list[KnownSign] = []
        self._by_track: dict[int, KnownSign] = {}
        self._frame = -1
        self.sign_size_m = 0.0
        """The signs' real size, if perception has been told. It gives their sideways offsets."""

    def __iter__(self) -> Iterator[KnownSign]:
        return iter(self._known.copy())

    def forget(self, known: KnownSign) -> None:
        self._known.remove(known)
        self._untrack(known)

    def take(
        self,
        result: LevelResult,
        *,
        frame: int,
        pose: Pose,
        period: float,
        now: float,
        settings: BrakeSettings,
    ) -> None:
        """Take in one level of a frame that was shot at this pose."""
        if result.level == 1:
            if frame < self._frame:
                self._by_track.clear()  # A restarted node uses the same ids for other signs.
            self._frame = frame
        signs = sorted(result.signs, key=lambda s: (not s.urgent, -s.width * s.height))
        present = {self._by_track.get(sign.track_id) for sign in signs}
        for sign in signs[:_MOST_SIGNS_A_FRAME]:
            known = self._by_track.get(sign.track_id)
            view = View(sign, result.image_size, pose, bool(known and is_round(known.belief.label)))
            known = known or self._recognise(view, present, now)
            if not known:
                known = KnownSign(Place(self._car, view, self.sign_size_m), now)
                self._known.append(known)
            elif result.level == 1:
                known.place.see(view, self.sign_size_m)
                known.lane.see(known.place, now)
            present.add(known)
            self._by_track[sign.track_id] = known
            known.track_id, known.sighting, known.last_seen = sign.track_id, sign, now
            if view.is_cut_off and known.is_settled:
                known.evidence.glimpse()  # Part of a sign is easily misread.
                continue
            known.evidence.read(
                sign,
                level=result.level,
                level_count=result.level_count,
                frame=frame,
                seconds=period,
                weight=view.size**2 * (0.25 if view.is_cut_off else 1),
                table=settings.actions,
            )
            known.belief = known.evidence.belief(settings)
        if result.level == 1:
            for known in self._known:
                if known not in present:
                    known.evidence.miss(period, should_be_visible=known.place.should_be_visible)
                    known.belief = known.evidence.belief(settings)

    def _recognise(
        self, view: View, present: set[KnownSign | None], now: float
    ) -> KnownSign | None:
        """Find a sign that has come back under a new track id."""
        candidates = [
            (known.place.mismatch(view), known)
            for known in self._known
            if known not in present
            if now - known.last_seen <= _SHORT_GAP_S
            or known.place.moved <= _SHORT_GAP_M
            or known.place.farthest > 0
        ]
        mismatch, best = min(candidates, key=lambda pair: pair[0], default=(math.inf, None))
        if not best or mismatch >= 1:
            return None
        self._untrack(best)
        return best

    def _untrack(self, known: KnownSign) -> None:
        if self._by_track.get(known.track_id) is known:
            del self._by_track[known.track_id]
