"""Speed limits, each of which holds from its own sign to the next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from abc_perception.braking.actions import ACTIONS, LIFT
from abc_perception.braking.decision import Decision
from abc_perception.braking.known_sign import KnownSign
from abc_perception.braking.motion import Motion
from abc_perception.braking.place import SURELY_PAST_M
from abc_perception.braking.ramp import ramp_speed
from abc_perception.braking.settings import BrakeSettings
from abc_perception.results import Sign


@dataclass(frozen=True)
class Limit:
    """The number on a sign, in km/h."""

    value: float
    label: str
    track_id: int = 0
    sign: Sign | None = field(default=None, compare=False)


class SpeedLimits:
    """The car slows down before a lower limit, and speeds up only after a higher one."""

    def __init__(self, car: Motion) -> None:
        self._car = car
        self.passed: Limit | None = None
        """The limit of the last sign that the car has passed."""
        self.binding: Limit | None = None
        """The lowest of that and the limits that the car is about to reach."""
        self._passed_seen = -math.inf

    def step(self, signs: Iterable[KnownSign], settings: BrakeSettings) -> list[Decision]:
        """Return what the limit in force and each limit ahead allow."""
        ahead = []
        for known in sorted(signs, key=lambda known: known.last_seen):
            if self._applies(known, settings):
                belief = known.belief
                limit = None
                if belief.entry != LIFT:
                    limit = Limit(float(belief.entry), belief.label, known.track_id, known.sighting)
                if known.evidence.is_gone(settings) and known.place.farthest <= -SURELY_PAST_M:
                    self.passed, self._passed_seen = limit, known.last_seen
                elif limit:
                    # The worst case for a sign that hasn't grown yet slows the car too early.
                    place = known.place
                    distance = (
                        place.nearest
                        if place.depth.is_known
                        else (place.nearest + place.likely) / 2
                    )
                    ahead.append((limit, 0 if known.is_in_range else distance))
        limits = [(self.passed, 0.0), *ahead] if self.passed else ahead
        reached = (limit for limit, distance in limits if distance <= settings.stop_distance_m)
        self.binding = min(reached, key=lambda limit: limit.value, default=None)
        return [self._decision(limit, distance, settings) for limit, distance in limits]

    def _applies(self, known: KnownSign, settings: BrakeSettings) -> bool:
        """A sign that left the view before the last one passed stood before it, and is over."""
        return (
            known.belief.entry not in ACTIONS
            and known.last_seen > self._passed_seen
            and known.is_believed(settings)
            and not known.objection(settings)
            and not known.is_off_the_path
        )

    def _decision(self, limit: Limit, distance: float, settings: BrakeSettings) -> Decision:
        car, speed = self._car, limit.value * settings.speed_scale
        room = distance - settings.stop_distance_m
        if room > 0:
            ramp = ramp_speed(room, car.speed, settings.deceleration, speed * car.gain) / car.gain
            return Decision(ramp, limit.label, limit.track_id, sign=limit.sign)
        return Decision(speed, limit.label, limit.track_id, speed, sign=limit.sign)
