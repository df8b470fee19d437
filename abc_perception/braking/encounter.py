"""The car's dealings with one landmark, as phases that only `step` changes."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from abc_perception.braking.belief import PROVEN, SOLID
from abc_perception.braking.decision import Decision
from abc_perception.braking.landmark import Landmark
from abc_perception.braking.meanings import Action, Meaning
from abc_perception.braking.motion import Motion
from abc_perception.braking.ramp import CRAWL_SPEED, READY_SPEED, braking_distance, ramp_speed
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.target import Target

SURELY_PAST_M = 0.15
"""The car speeds up only this far past a sign, whose place is known to some centimetres."""
_SAME_STOP_M = 0.5
"""Halts that are closer together than this are one and the same."""
_START_LIGHT_M = 1.5
_SETTLING_S, _SETTLING_UNMEASURED_S = 0.15, 0.4
"""Added to a stop, since the car may roll on a little after it seems to stand."""
_HAS_LEFT_S, _SURELY_LEFT_S, _UNSEEN_S = 2.0, 10.0, 0.5
_EDGE = 0.38
"""An obstacle that was last seen this far from the picture's middle has walked out of it."""


class Phase(Enum):
    """Most landmarks take the car through these in order."""

    WATCHING = auto()
    """It asks for nothing, or is not for this car."""
    APPROACHING = auto()
    """The car is on the ramp."""
    CREEPING = auto()
    HALTING = auto()
    """The command is zero, but the car still rolls."""
    STANDING = auto()
    SERVED = auto()
    """The car has done what it asked."""
    DISMISSED = auto()
    """A closed road or red light never proved real."""
    RUNNING_YELLOW = auto()
    RELEASED = auto()
    """By hand."""


_HOLDING = (Phase.HALTING, Phase.STANDING)
_ACTIVE = (Phase.APPROACHING, Phase.CREEPING, *_HOLDING)


@dataclass(frozen=True)
class Situation:
    """What an encounter needs to know besides its own landmark."""

    time: float
    settings: BrakeSettings
    release: bool
    line: float | None
    """The car's travel at the stop line, while one is reported."""
    last_stop: float
    """The car's travel where it last completed a full stop."""


class Encounter:
    """Turns what is known about a landmark into a decision."""

    def __init__(self, landmark: Landmark, car: Motion) -> None:
        self._landmark, self._car, self._target = landmark, car, Target(landmark)
        self.phase, self._since = Phase.WATCHING, 0.0
        self.meaning = Meaning()
        self._halted_for = Meaning()
        """From close by and at an angle, a sign may well be misread as something milder."""

    @property
    def is_active(self) -> bool:
        return self.phase in _ACTIVE

    @property
    def holds_car(self) -> bool:
        return self.phase in _HOLDING

    def step(self, situation: Situation) -> Decision | None:
        """Move to the phase that now applies, and return what it allows if it has a say."""
        landmark, settings, travel = self._landmark, situation.settings, self._car.pose.travel
        asked = self._asked(settings)
        self._target.follow_line(situation.line, travel, settings)
        room = self._target.room(asked.action, travel, settings) if asked.action else math.inf
        if situation.release and self.holds_car:
            phase = Phase.RELEASED
        elif self.is_active or self.phase == Phase.WATCHING or self._is_due(asked, room, settings):
            self.meaning = asked
            phase = self._next_phase(room, situation)
        else:
            phase = self.phase
        if phase != self.phase:
            self.phase, self._since = phase, situation.time
        if not self.holds_car:
            self._halted_for = Meaning()
        elif asked == landmark.belief.voted and landmark.belief.is_confirmed(settings):
            self._halted_for = asked
        if phase == Phase.SERVED and landmark.place.estimate.is_stalled:
            landmark.place.start_over(landmark.last_view)  # The car may yet be put on the floor.
        return self._decision(room, settings) if self.is_active else None

    def _asked(self, settings: BrakeSettings) -> Meaning:
        belief, before = self._landmark.belief, self._halted_for
        asked = belief.meaning(settings)
        is_green = before.action == Action.WAIT and belief.voted.traits.kind == 'light'
        is_binding = before.action <= Action.STOP or belief.score >= PROVEN
        return before if before.action > asked.action and is_binding and not is_green else asked

    def _is_due(self, asked: Meaning, room: float, settings: BrakeSettings) -> bool:
        """Whether a landmark that was done with has a new claim on the car."""
        landmark, served = self._landmark, self.meaning.action
        if self.phase == Phase.RUNNING_YELLOW:
            return landmark.belief.voted.traits.colour == 'red'
        if self.phase == Phase.DISMISSED:
            return landmark.belief.score >= PROVEN
        if self.phase == Phase.RELEASED:
            return False
        is_stricter = asked.action > served and asked == landmark.belief.voted
        was_far_too_early = _SAME_STOP_M < room < math.inf and landmark.place.estimate.has_grown
        return was_far_too_early or (is_stricter and landmark.belief.is_confirmed(settings))

    def _next_phase(self, room: float, situation: Situation) -> Phase:
        car, landmark, settings = self._car, self._landmark, situation.settings
        action, claim, belief = self.meaning.action, landmark.claim, landmark.belief
        is_committed = Action.PAUSE <= self._halted_for.action <= Action.STOP
        patience = min(_HAS_LEFT_S + 2 * belief.longest_absence_s, _SURELY_LEFT_S)
        patience = _UNSEEN_S if abs(landmark.last_view.centre.real) > _EDGE else patience
        has_left = action == Action.HOLD and belief.absent_s >= patience
        is_behind = claim.ahead < -SURELY_PAST_M and not landmark.is_passed
        if not action or has_left or is_behind:
            return Phase.WATCHING
        if claim.objection and not is_committed:
            return Phase.APPROACHING if claim.is_possible else Phase.WATCHING

        if action == Action.CREEP or (self.phase == Phase.CREEPING and belief.missed_frames):
            ahead = self._target.ahead(action, car.pose.travel, settings)
            seconds = min(belief.missed_s, situation.time - self._since)
            if ahead < -SURELY_PAST_M and seconds >= settings.creep_time_s:
                return Phase.SERVED
            is_there = room <= (SURELY_PAST_M if self.phase == Phase.CREEPING else 0)
            return Phase.CREEPING if is_there else Phase.APPROACHING
        if self.meaning.traits.colour == 'yellow' and self._is_too_late(settings):
            return Phase.RUNNING_YELLOW

        is_there = room <= braking_distance(CRAWL_SPEED, settings.deceleration)
        is_there |= self.holds_car and room <= _SAME_STOP_M / (1 if action <= Action.STOP else 3)
        is_there |= action == Action.WAIT and car.is_standing and claim.ahead < _START_LIGHT_M
        if not is_there:
            return Phase.APPROACHING
        is_shared = abs(car.pose.travel - situation.last_stop) < _SAME_STOP_M
        if action <= Action.STOP and is_shared:
            return Phase.SERVED
        if self.phase == Phase.STANDING:
            return self._after_standing(situation.time - self._since, settings)
        return Phase.STANDING if car.is_standing else Phase.HALTING

    def _after_standing(self, seconds: float, settings: BrakeSettings) -> Phase:
        action, belief = self.meaning.action, self._landmark.belief
        if action <= Action.STOP:
            seconds -= _SETTLING_S if self._car.odometry.is_usable else _SETTLING_UNMEASURED_S
            time = settings.stop_time_s if action == Action.STOP else settings.pause_time_s
            return Phase.SERVED if seconds >= time else Phase.STANDING
        if belief.score < SOLID and seconds >= settings.block_time_s:
            return Phase.DISMISSED
        if self._is_blind() and 0 < settings.blind_wait_s <= min(seconds, belief.missed_s):
            return Phase.CREEPING
        return Phase.STANDING

    def _is_blind(self) -> bool:
        """Whether the car waits for a change that it has no way to see."""
        return (
            self.meaning.action in (Action.WAIT, Action.HOLD)
            and self._landmark.belief.missed_s > _UNSEEN_S
            and not self._landmark.is_in_view(self._car.pose)
        )

    def _is_too_late(self, settings: BrakeSettings) -> bool:
        """Whether even full braking can't halt the car before the line with the light in view."""
        car, target, claim = self._car, self._target, self._landmark.claim
        in_view = target.until_out_of_view(0) / max(1 - claim.margin / max(claim.ahead, 0.01), 0.3)
        room = min(in_view, target.ahead(Action.WAIT, car.pose.travel, settings))
        return not self.holds_car and braking_distance(car.speed, settings.deceleration) > room

    def _decision(self, room: float, settings: BrakeSettings) -> Decision:
        landmark, action, label = self._landmark, self.meaning.action, self.meaning.label
        speed, reverse, advice = 0.0, math.inf, ''
        if self.phase == Phase.CREEPING:
            speed = reverse = settings.creep_speed
        elif self.phase == Phase.APPROACHING:
            final = settings.creep_speed if action == Action.CREEP else 0
            deceleration = settings.deceleration / landmark.place.estimate.haste
            least = READY_SPEED if landmark.claim.objection else CRAWL_SPEED
            speed = max(ramp_speed(room, self._car.speed, deceleration, final), least)
        elif action <= Action.STOP:
            reverse = 0.0
        elif self._is_blind():
            wait = f'{settings.blind_wait_s:g} s' if settings.blind_wait_s else 'for abc/release'
            advice, label = (
                f"{label} can't be seen from here. Waiting {wait}",
                f'{label} out of view',
            )
        elif landmark.belief.absent_s > _HAS_LEFT_S:
            advice = f'{label} is dark or hidden, and still holds the car. abc/release frees it'
        sign, distance = landmark.sighting, landmark.claim.ahead
        return Decision(speed, label, sign.track_id, reverse, False, sign, distance, advice)
