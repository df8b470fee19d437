"""Turn predictions and the passing of time into a limit on the car's speed."""

import math
from dataclasses import dataclass
from enum import IntEnum

from abc_perception.braking.encounter import Encounter
from abc_perception.braking.settings import LIFT, Action, BrakeSettings
from abc_perception.results import LevelResult, Status
from abc_perception.wire.stamps import FreezeDetector

_FORGET_AFTER_S = 2.0
_DELIBERATE_TURN = 0.2
"""rad/s. Less than this is lane keeping, and not turning away."""


class State(IntEnum):
    """The states of `BrakeState`."""

    CLEAR = 0
    LIMITED = 1
    STOPPED = 2


@dataclass(frozen=True)
class Decision:
    """What the car may do, and why."""

    max_speed: float = math.inf
    reason: str = ''
    track_id: int = 0
    may_manoeuvre: bool = True
    """Whether it may reverse and turn."""
    is_fault: bool = False

    @property
    def state(self) -> State:
        """The decision in one word."""
        return {0: State.STOPPED, math.inf: State.CLEAR}.get(self.max_speed, State.LIMITED)

    def scale_factors(self, forward: float, sideways: float = 0) -> tuple[float, float]:
        """Return the shares of a command's speed and of its turn rate that are let through."""
        speed = math.hypot(forward, sideways)
        if not self.may_manoeuvre:
            return 0, 0
        if self.max_speed == 0:
            return float(forward < 0), 1
        # Slowing both alike keeps the car on the planner's curve.
        share = self.max_speed / speed if speed > self.max_speed else 1
        return share, share


def fault(reason: str) -> Decision:
    """Return the decision to stand still because something is broken."""
    return Decision(0, reason, may_manoeuvre=False, is_fault=True)


class BrakePolicy:
    """Every `now` is in seconds on a steady clock."""

    def __init__(self, settings: BrakeSettings) -> None:
        """Start stopped, until perception and the planner have both been heard."""
        self.settings = settings
        self._encounters: dict[tuple[int, int], Encounter] = {}
        self._limit = Decision()
        self._run, self._frame = 0, -1
        self._heard: float | None = None
        self._commanded: float | None = None
        self._fault = ''
        self._freeze = FreezeDetector()

    def observe(
        self, result: LevelResult, *, frame: int, now: float, stamp: int = 0, age: float = 0
    ) -> None:
        """Take in any level's result. `age` is the frame's in seconds, as far as it is known."""
        if result.level == 1:
            if frame < self._frame:
                self._run += 1  # A restarted node uses the same track ids for other signs.
            self._frame, self._heard = frame, now
            self._fault = self._fault_in(result, stamp, age, now)
        for sign in result.signs:
            key = self._run, sign.track_id
            encounter = self._encounters.setdefault(key, Encounter(sign.track_id))
            nearness = self.settings.nearness(sign, result.image_size[0])
            encounter.see(sign, result, frame, nearness, now)
            self._follow_speed_limit(encounter)
        if result.level == 1 and result.status == Status.OK:
            for (run, _), encounter in self._encounters.items():
                encounter.frame_passed(frame if run == self._run else -1)

    def command(self, forward: float, turn_rate: float, now: float) -> None:
        """Note that the planner is alive, and whether it is turning away from a closed road."""
        self._commanded = now
        if forward < 0 or abs(turn_rate) > _DELIBERATE_TURN:
            for encounter in self._encounters.values():
                encounter.turned_away |= encounter.action(self.settings, now) == Action.BLOCK

    def release(self, now: float) -> int:
        """Let the car past the signs that hold it now, and count them. Faults still stop it."""
        holds = [
            e for e in self._encounters.values() if e.action(self.settings, now) >= Action.STOP
        ]
        for encounter in holds:
            encounter.waived = True
        return len(holds)

    def decide(self, now: float) -> Decision:
        """Return the strictest of the faults, the signs and the speed limit."""
        settings, decisions = self.settings, [self._limit]
        for key, encounter in list(self._encounters.items()):
            action = encounter.action(settings, now)
            if action != Action.IGNORE:
                speed = settings.creep_speed if action == Action.CREEP else 0
                decisions.append(
                    Decision(speed, encounter.label, encounter.track_id, action != Action.STOP)
                )
            elif now - encounter.last_seen > _FORGET_AFTER_S:
                del self._encounters[key]
        strictest = min(decisions, key=lambda d: (d.max_speed, d.may_manoeuvre))

        if self._heard is None:
            return fault('no perception')
        if now - self._heard > settings.perception_timeout_s:
            return fault('stale perception')
        if self._fault:
            return fault(self._fault)
        if self._commanded is None or now - self._commanded > settings.command_timeout_s:
            # A planner that goes quiet at a sign should still be told about the sign.
            if strictest.state == State.STOPPED:
                return Decision(0, strictest.reason, strictest.track_id, may_manoeuvre=False)
            return fault('no command' if self._commanded is None else 'stale command')
        return strictest

    def _fault_in(self, result: LevelResult, stamp: int, age: float, now: float) -> str:
        if result.status != Status.OK:
            return 'no camera' if result.status == Status.NO_CAMERA else 'bad frame'
        if self._freeze.frozen_for(stamp, now) > self.settings.perception_timeout_s:
            return 'frozen camera'
        if 0 < self.settings.max_frame_age_s < age:
            return 'old frames'
        whole = (0, 0, *result.image_size)
        if any(sign.track_id == 0 and sign.box == whole for sign in result.signs):
            return 'perception runs on crops'
        return ''

    def _follow_speed_limit(self, encounter: Encounter) -> None:
        label = encounter.newly_agreed_label() or ''
        entry = self.settings.actions.get(label, '')
        if entry == LIFT:
            self._limit = Decision()
        elif not isinstance(entry, str):
            self._limit = Decision(entry * self.settings.speed_scale, label, encounter.track_id)
