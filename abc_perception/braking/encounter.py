"""The car's dealings with one sign, as phases that only `step` changes."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from abc_perception.braking.actions import Action, lamp_colour
from abc_perception.braking.decision import Decision
from abc_perception.braking.known_sign import KnownSign
from abc_perception.braking.motion import Motion
from abc_perception.braking.place import SURELY_PAST_M
from abc_perception.braking.ramp import braking_distance, ramp_speed
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.target import Target

_CRAWL_SPEED = 0.12
"""A ramp ends no slower than this, since few motors turn at less."""
_NEAR_ENOUGH_M = 0.15
_SAME_STOP_M = 0.35
_FAR_TOO_EARLY_M = 0.5
_SETTLING_S, _SETTLING_UNMEASURED_S = 0.15, 0.4
"""Added to a stop, since the car may roll on a little after it seems to stand."""
_TURNED_AWAY = math.radians(60)
_GLIMPSE_S = 0.2
_START_LIGHT_M = 1.5
_MARGINAL, _STEADY = 0.3, 0.6
"""Shares of the frames in which a sign is recognised."""


class Phase(Enum):
    """Most signs take the car through these in order."""

    WATCHING = auto()
    """The sign asks for nothing, or is not for this car."""
    APPROACHING = auto()
    """The car is on the ramp."""
    CREEPING = auto()
    HALTING = auto()
    """The command is zero, but the car still rolls."""
    STANDING = auto()
    SERVED = auto()
    """The car has done what the sign asked."""
    DISMISSED = auto()
    """A closed road or red light was too doubtful, or has been taken away."""
    RUNNING_YELLOW = auto()
    RELEASED = auto()
    """By hand."""


_HOLDING = (Phase.HALTING, Phase.STANDING)
_ACTIVE = (Phase.APPROACHING, Phase.CREEPING, *_HOLDING)


@dataclass(frozen=True)
class Situation:
    """What an encounter needs to know besides its own sign."""

    now: float
    settings: BrakeSettings
    wants_to_go: bool
    release: bool
    line: float | None
    """The car's travel at the stop line, while one is reported."""
    last_stop: float
    """The car's travel where it last completed a full stop."""


class Encounter:
    """Turns what is known about a sign into a decision."""

    def __init__(self, known: KnownSign, car: Motion) -> None:
        self._known, self._car, self._target = known, car, Target(known, car)
        self.phase, self._since = Phase.WATCHING, 0.0
        self._action, self._label = Action.IGNORE, ''
        self._stop_is_certain = self._stood_blind = False
        self._absent_before = 0.0
        self._closed_heading: float | None = None

    @property
    def is_active(self) -> bool:
        return self.phase in _ACTIVE

    @property
    def holds_car(self) -> bool:
        return self.phase in _HOLDING

    @property
    def has_stopped(self) -> bool:
        return self.phase == Phase.SERVED and self._action == Action.STOP

    def step(self, situation: Situation) -> Decision | None:
        """Move to the phase that now applies, and return what the sign allows if it has a say."""
        now, settings = situation.now, situation.settings
        if situation.release and self.holds_car:
            self._enter(Phase.RELEASED, now)
        asked = self._asked(settings)
        if self._is_due_again(asked, settings):
            self._enter(Phase.WATCHING, now)
        if self.phase != Phase.WATCHING and not self.is_active:
            return None
        if asked == Action.IGNORE:
            self._enter(Phase.WATCHING, now)
            return None

        belief = self._known.belief
        self._action = asked
        self._label = belief.label if belief.action == asked else self._label
        if asked in (Action.PAUSE, Action.STOP) and self._shares_stop(situation):
            self._enter(Phase.SERVED, now)
            return None
        self._target.follow_line(situation.line)
        watches = asked == Action.WAIT and not self._has_lost_sight(settings)
        room = self._target.room(settings, keep_in_view=watches, probe=situation.wants_to_go)
        self._enter(self._next_phase(room, now, settings, watches_light=watches), now)
        if self.holds_car and belief.is_confirmed:
            self._stop_is_certain |= belief.is_named and asked == Action.STOP
            if asked >= Action.WAIT and self._closed_heading is None:
                self._closed_heading = self._car.pose.heading
        if self.phase == Phase.STANDING:
            self._stood_blind = not self._known.place.depth.is_known
        return self._decision(room, settings) if self.is_active else None

    def _enter(self, phase: Phase, now: float) -> None:
        if phase != self.phase:
            self.phase, self._since = phase, now
            self._absent_before = self._known.evidence.absent_s
            self._stop_is_certain &= phase in _HOLDING
            if phase == Phase.SERVED and self._stood_blind:
                self._known.place.forget_travel()

    def _asked(self, settings: BrakeSettings) -> Action:
        known, car = self._known, self._car
        action = known.belief.action
        if self._stop_is_certain:
            return max(action, Action.STOP) if known.belief.is_confirmed else Action.STOP
        is_barrier = self.holds_car and self._action >= Action.WAIT and known.is_established
        if is_barrier and not known.belief.is_urgent and lamp_colour(known.belief.label) != 'green':
            action = self._action  # From close by and at an angle, it may well be misread.
        if action == Action.IGNORE or not known.is_believed(settings) or known.objection(settings):
            return Action.IGNORE
        if self._closed_heading is not None and known.evidence.is_gone(settings):
            turn = math.remainder(car.pose.heading - self._closed_heading, math.tau)
            if abs(turn) > _TURNED_AWAY:
                return Action.IGNORE
        if not self.holds_car and known.is_off_the_path:
            return Action.IGNORE
        return action

    def _shares_stop(self, situation: Situation) -> bool:
        """Whether the car has just stopped at this very place, as for a sign on the other side."""
        known = self._known
        target = self._car.pose.travel + known.place.farthest - situation.settings.stop_distance_m
        return known.place.depth.is_known and abs(target - situation.last_stop) < _SAME_STOP_M

    def _has_lost_sight(self, settings: BrakeSettings) -> bool:
        """Whether a light is beyond the picture's edge. Only a bend can then bring it back."""
        known = self._known
        was_seen_from_here = self.phase == Phase.STANDING and known.last_seen > self._since
        is_out = known.place.until_out_of_view(known.place.depth.likely, 0) < 0
        return known.evidence.is_gone(settings) and is_out and not was_seen_from_here

    def _is_due_again(self, asked: Action, settings: BrakeSettings) -> bool:
        """Whether a sign that was done with has a new claim on the car."""
        known = self._known
        if self.phase == Phase.RUNNING_YELLOW:
            return known.belief.is_named and lamp_colour(known.belief.label) != 'yellow'
        if self.phase == Phase.DISMISSED:
            is_back = known.belief.is_confirmed and not known.evidence.is_gone(settings)
            return is_back and known.evidence.steadiness(1.0) >= _STEADY
        if self.phase != Phase.SERVED:
            return False
        if asked > self._action and known.belief.is_confirmed:
            return asked >= Action.WAIT or self._action < Action.STOP
        # A stop that was made with no idea of the distance may turn out to have been far too early.
        depth = known.place.depth
        if self._stood_blind and depth.fails_to_grow:
            known.place.forget_travel()
        is_far = (
            known.place.nearest > settings.stop_distance_m + _FAR_TOO_EARLY_M
            and not known.is_in_range
        )
        return self._stood_blind and depth.has_grown and is_far

    def _next_phase(
        self, room: float, now: float, settings: BrakeSettings, *, watches_light: bool
    ) -> Phase:
        known, car, action = self._known, self._car, self._action
        is_near, is_known = room <= _NEAR_ENOUGH_M, known.place.depth.is_known
        if action == Action.CREEP:
            ahead = known.place.likely if is_known else known.place.nearest
            if ahead <= -SURELY_PAST_M and known.evidence.missed_s >= settings.creep_time_s:
                return Phase.SERVED
            is_there = room <= 0 or (is_near and self.phase == Phase.CREEPING)
            return Phase.CREEPING if is_there else Phase.APPROACHING
        if action == Action.WAIT and self._is_too_late_for_yellow(settings):
            return Phase.RUNNING_YELLOW

        stays_at_light = watches_light and car.is_standing and known.place.likely < _START_LIGHT_M
        may_move_up = not car.is_standing or not (is_near or watches_light)
        if action <= Action.STOP:
            may_move_up = is_known and room > _FAR_TOO_EARLY_M
        if self.phase == Phase.STANDING and not may_move_up:
            return self._after_standing(now - self._since, settings)
        if (
            room <= braking_distance(min(car.speed, _CRAWL_SPEED), settings.deceleration)
            or (is_near and (self.holds_car or (car.is_standing and is_known)))
            or (self.phase == Phase.HALTING and not is_known and known.place.view.is_large)
            or stays_at_light
        ):
            return Phase.STANDING if car.is_standing else Phase.HALTING
        return Phase.APPROACHING

    def _after_standing(self, seconds: float, settings: BrakeSettings) -> Phase:
        known = self._known
        if self._action <= Action.STOP:
            time = settings.stop_time_s if self._action == Action.STOP else settings.pause_time_s
            time += _SETTLING_S if self._car.has_odometry else _SETTLING_UNMEASURED_S
            is_confirmed = known.belief.is_confirmed or self._stop_is_certain
            return Phase.SERVED if is_confirmed and seconds >= time else Phase.STANDING
        if seconds < settings.block_time_s:
            return Phase.STANDING
        return Phase.DISMISSED if self._is_false_or_gone(seconds, settings) else Phase.STANDING

    def _is_false_or_gone(self, seconds: float, settings: BrakeSettings) -> bool:
        """Judge a closed road or red light at which the car has stood for this long."""
        known, evidence = self._known, self._known.evidence
        # The car halts where a light is plain to see, so a real one is found steadily from there.
        is_plain_light = self._action == Action.WAIT and known.place.should_be_visible
        is_proven = known.is_established and not is_plain_light
        if known.last_seen > self._since or is_plain_light:
            was_clear = evidence.steadiness(1.0) >= _STEADY or not is_proven
            is_absent = was_clear and evidence.absent_s >= settings.block_time_s
        else:
            # Unseen from here. That means nothing, unless it had vanished in plain view before.
            in_mid_picture = known.place.view.room_to_grow > 1.5
            least_proof = max(self._absent_before, _GLIMPSE_S * in_mid_picture)
            is_absent = not is_proven and evidence.seen_s < least_proof
        # A light at the start has had no chance to grow, and may well be red for long.
        is_overdue = seconds > 2 * settings.block_time_s and self._car.pose.travel > _START_LIGHT_M
        least = _STEADY if is_overdue else _MARGINAL
        return is_absent or (not is_proven and evidence.steadiness(settings.block_time_s) < least)

    def _is_too_late_for_yellow(self, settings: BrakeSettings) -> bool:
        if self.holds_car or lamp_colour(self._known.belief.label) != 'yellow':
            return False
        needed = braking_distance(self._car.speed, settings.deceleration)
        return self._car.speed > _CRAWL_SPEED and needed > self._target.last_chance()

    def _decision(self, room: float, settings: BrakeSettings) -> Decision:
        known, car = self._known, self._car
        speed, reverse = 0.0, math.inf
        if self.phase == Phase.CREEPING:
            speed = reverse = settings.creep_speed
        elif self.phase == Phase.APPROACHING:
            final = settings.creep_speed * car.gain if self._action == Action.CREEP else 0
            gain = known.place.depth.gain
            ramp = ramp_speed(room, car.speed, settings.deceleration / gain, final)
            speed = max(ramp, final or _CRAWL_SPEED) / car.gain
        elif self._action <= Action.STOP:
            reverse = 0.0
        distance = known.place.likely if known.place.depth.is_known else math.nan
        return Decision(
            speed, self._label, known.track_id, reverse, False, known.sighting, distance
        )
