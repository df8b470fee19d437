"""What the guard tells people: its log and its diagnostics."""

from collections.abc import Sequence
from typing import Any

from abc_perception.braking.policy import BrakePolicy, Decision
from abc_perception.wire.health import Report, Severity


class Status:
    """Logs each change once."""

    def __init__(self, logger: Any, policy: BrakePolicy) -> None:
        self._logger, self._policy = logger, policy
        self._told_decision: object = None
        self._told_signs: set[object] = set()
        self._told_problems: set[str] = set()

    def log(self, decision: Decision) -> None:
        """Log a new state or reason, and each sign that is left out as another lane's."""
        if (news := (decision.state, decision.reason, decision.track_id)) != self._told_decision:
            self._told_decision = news
            detail = f' ({decision.detail})' if decision.detail else ''
            self._logger.info(_summary(decision) + detail)
        left_out = self._policy.left_out()
        for known in left_out.keys() - self._told_signs:
            self._logger.info(
                f'Leaving out {known.belief.label} (sign {known.track_id}): {left_out[known]}'
            )
        self._told_signs = self._told_signs.intersection(self._policy.signs).union(left_out)

    def report(self, errors: Sequence[str], warnings: Sequence[str]) -> Report:
        """Sum up for /diagnostics, and log the problems that are new."""
        decision, car = self._policy.decision, self._policy.car
        warnings = [*warnings, *self._policy_warnings()]
        for text in errors:
            if text not in self._told_problems:
                self._logger.error(text)
        for text in warnings:
            if text not in self._told_problems:
                self._logger.warning(text)
        self._told_problems = {*errors, *warnings}

        is_warning = warnings or decision.is_fault
        severity = Severity.ERROR if errors else Severity.WARN if is_warning else Severity.OK
        values = {
            'max_speed': f'{decision.max_speed:.2f}',
            'travel_from': 'odometry' if car.has_odometry else 'commands',
            'stamp_offset_s': f'{self._policy.watchdog.clock.offset:.2f}',
        }
        return Report(severity, '; '.join([*errors, _summary(decision), *warnings]), values)

    def _policy_warnings(self) -> list[str]:
        warnings = []
        if self._policy.watchdog.clock.offset:
            warnings.append(
                "the camera's stamps have a steady offset, so the frames' age is a guess and "
                'stops are less exact'
            )
        if self._policy.car.odometry_is_stuck:
            warnings.append('odom reports far less speed than is commanded, so it is not used')
        return warnings


def _summary(decision: Decision) -> str:
    return f'{decision.state.name} {decision.reason}'.strip()
