"""Turn predictions, the car's motion and the passing of time into a limit on its speed."""

import math
from dataclasses import replace

from abc_perception.braking.decision import Decision, State, fault
from abc_perception.braking.encounter import Encounter, Situation
from abc_perception.braking.known_sign import KnownSign
from abc_perception.braking.limits import SpeedLimits
from abc_perception.braking.motion import Motion
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.signs import Signs
from abc_perception.braking.watchdog import Watchdog
from abc_perception.results import LevelResult, Status

__all__ = ['BrakePolicy', 'Decision', 'State']

_LINE_TIMEOUT_S = 0.3
_LONGEST_DELAY_S = 0.5
_SAME_SPEED = 1.2
"""The reason stays while the speed that it allows is within this factor of the lowest."""


class BrakePolicy:
    """Tell it what arrives, and then call `step`. Every `now` is in seconds on a steady clock."""

    def __init__(self, settings: BrakeSettings) -> None:
        self.settings = settings
        self.car, self.watchdog = Motion(), Watchdog()
        self.signs, self.limits = Signs(self.car), SpeedLimits(self.car)
        self.decision = fault('no perception')
        """That of the last step."""
        self._encounters: dict[KnownSign, Encounter] = {}
        self._results: list[tuple[LevelResult, int, float]] = []
        self._command = (0.0, 0.0, 0.0)
        self._line = (-math.inf, 0.0)
        self._last_stop = -math.inf
        self._release = False

    def observe(
        self,
        result: LevelResult,
        *,
        frame: int,
        now: float,
        stamp: int = 0,
        age: float = 0,
        processing: float = 0,
    ) -> None:
        """Take in any level's result.

        `stamp` is the frame's in nanoseconds, `age` the ROS time since then, and `processing` the
        time that perception took.
        """
        if result.level == 1:
            self.watchdog.hear_frame(result, stamp=stamp, age=age, processing=processing, now=now)
        if result.status == Status.OK:
            self._results.append((result, frame, now - min(self.watchdog.delay, _LONGEST_DELAY_S)))

    def command(self, forward: float, turn_rate: float, now: float, sideways: float = 0) -> None:
        """Take in what the planner wants. NaN or infinity is a fault."""
        is_valid = all(map(math.isfinite, (forward, turn_rate, sideways)))
        self.watchdog.hear_command(now, is_valid=is_valid)
        self._command = (forward, turn_rate, sideways) if is_valid else (0.0, 0.0, 0.0)

    def odometry(self, speed: float, turn_rate: float, now: float) -> None:
        """Take in the measured motion, in m/s and rad/s."""
        self.car.measure(speed, turn_rate, now)

    def stop_line(self, distance: float, now: float) -> None:
        """Take in the metres from the camera to a stop line. Only a positive number is a line."""
        if 0 < distance < math.inf:
            self._line = now, distance

    def picture_unchanged(self, is_unchanged: bool) -> None:
        """Take in whether the camera repeats its picture exactly."""
        self.watchdog.picture_is_unchanged = is_unchanged

    def release(self) -> int:
        """Let the car past the signs that hold it at the next step, and count them."""
        self._release = True
        return sum(encounter.holds_car for encounter in self._encounters.values())

    def step(self, now: float) -> Decision:
        """Work in all that has arrived, and return the strictest of faults, signs and limits."""
        settings = self.settings
        self.watchdog.drive(self.car.sent[0], self.car.advance(now, settings.deceleration))
        if self._release:
            self.watchdog.trust_picture()
        for result, frame, taken in self._results:
            pose, period = self.car.pose_at(taken), self.watchdog.period
            self.signs.take(
                result, frame=frame, pose=pose, period=period, now=now, settings=settings
            )
        self._results.clear()

        decisions = [*self._step_encounters(now), *self.limits.step(self.signs, settings)]
        self.decision = self._with_faults(self._strictest(decisions), now)
        self.car.sent = self.decision.allowed(*self._command)[:2]
        return self.decision

    def left_out(self) -> dict[KnownSign, str]:
        """Return the signs that would count if they were this lane's, each with the objection."""
        return {
            known: objection
            for known in self.signs
            if known.belief.matters
            if (objection := known.objection(self.settings))
        }

    def _step_encounters(self, now: float) -> list[Decision]:
        reported, distance = self._line
        line = None
        if now - reported <= _LINE_TIMEOUT_S:
            taken = reported - min(self.watchdog.delay, _LONGEST_DELAY_S)
            line = self.car.pose_at(taken).travel + distance
        wants_to_go = self._command[0] > 0
        situation = Situation(now, self.settings, wants_to_go, self._release, line, self._last_stop)
        self._encounters = {
            known: self._encounters.get(known) or Encounter(known, self.car) for known in self.signs
        }
        decisions = []
        for known, encounter in self._encounters.items():
            known.follow(self.car, self.settings)
            held_car = encounter.holds_car
            decision = encounter.step(situation)
            if held_car and encounter.has_stopped:
                self._last_stop = self.car.pose.travel
            if decision:
                decisions.append(decision)
            elif known.is_history(now):
                self.signs.forget(known)
        self._release = False
        return decisions

    def _strictest(self, decisions: list[Decision]) -> Decision:
        if not decisions:
            return Decision()
        cause = min(decisions, key=lambda decision: decision.max_speed)
        speed, before = cause.max_speed, (self.decision.reason, self.decision.track_id)
        for decision in decisions:
            is_as_before = (decision.reason, decision.track_id) == before
            if is_as_before and decision.max_speed <= speed * _SAME_SPEED:
                cause = decision
        reverse = min(decision.max_reverse_speed for decision in decisions)
        return replace(cause, max_speed=speed, max_reverse_speed=reverse)

    def _with_faults(self, decision: Decision, now: float) -> Decision:
        if reason := self.watchdog.perception_fault(now, self.settings):
            return fault(reason)
        if reason := self.watchdog.planner_fault(now, self.settings):
            # A planner that goes quiet at a sign should still be told about the sign.
            is_at_sign = decision.state == State.STOPPED
            return replace(decision, max_reverse_speed=0) if is_at_sign else fault(reason)
        return decision
