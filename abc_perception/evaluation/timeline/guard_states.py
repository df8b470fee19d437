"""What a brake guard decided over time, be it recorded or simulated."""

from dataclasses import dataclass, field
from typing import Any

from abc_perception.braking.policy import State

_NOTICEABLE = 0.9
"""A limit slows the car if it is under this share of the speed that the planner wants."""


@dataclass(frozen=True)
class GuardState:
    """A decision, from this time on. States that differ only in their time are equal."""

    time: float = field(compare=False)
    state: State
    reason: str
    track_id: int
    slows_car: bool

    @classmethod
    def of(cls, time: float, decision: Any, wanted_speed: float) -> 'GuardState':
        """Take a `BrakeState` message or the policy's Decision."""
        state = State(min(decision.state, State.STOPPED))
        slows_car = state == State.LIMITED and decision.max_speed < _NOTICEABLE * wanted_speed
        return cls(time, state, decision.reason, decision.track_id, slows_car)

    @property
    def is_fault(self) -> bool:
        return self.state == State.STOPPED and not self.track_id

    def has_cause_of(self, earlier: 'GuardState') -> bool:
        """Whether both are about one thing. A sign's label and track may change on the way."""
        same_sign = self.track_id != 0 and self.track_id == earlier.track_id
        return same_sign or self.reason == earlier.reason
