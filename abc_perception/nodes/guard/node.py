"""The `brake_guard` node: it sits between a planner and the motors."""

import time
from dataclasses import dataclass
from typing import Annotated, Any

from abc_msgs.msg import BrakeState, HierarchicalPrediction
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from abc_perception.braking.policy import BrakePolicy, Decision, fault
from abc_perception.braking.settings import BrakeSettings
from abc_perception.errors import InputError
from abc_perception.nodes.guard.drives import drive_message_type, limited, motion
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import run, steady_timer
from abc_perception.nodes.support.ros_messages import diagnostics_message, header_now
from abc_perception.wire.health import Report, Severity
from abc_perception.wire.messages import from_message, processing_seconds
from abc_perception.wire.stamps import NANOSECONDS, stamp_of
from abc_perception.wire.topics import level_topic

_USUAL_LEVELS = 3


@dataclass(frozen=True)
class GuardSettings(BrakeSettings):
    """The policy's settings, and those of the node around it."""

    drive_type: Annotated[str, 'twist, twist_stamped or ackermann'] = 'twist'
    rate_hz: Annotated[float, 'How often the output repeats when nothing changes'] = 50.0

    def __post_init__(self) -> None:
        """Refuse values out of range."""
        super().__post_init__()
        if not 5 <= self.rate_hz <= 500:
            raise InputError(f'rate_hz must be from 5 to 500, not {self.rate_hz}')


class BrakeGuard(Node):
    """Passes `cmd_vel_in` on to `cmd_vel`, as far as the brake policy allows."""

    def __init__(self) -> None:
        """Connect, and start out stopped."""
        super().__init__('brake_guard')
        self._config = Parameters(self, GuardSettings(), fixed=('drive_type', 'rate_hz'))
        self._policy = BrakePolicy(self._config.current)
        drive = drive_message_type(self._config.current.drive_type)
        self._command, self._decision = drive(), Decision()
        if self.resolve_topic_name('cmd_vel') == self.resolve_topic_name('cmd_vel_in'):
            raise InputError('cmd_vel_in and cmd_vel are remapped to the same topic')

        self._output = self.create_publisher(drive, 'cmd_vel', 1)
        self._state = self.create_publisher(BrakeState, 'abc/brake', 5)
        self._diagnostics = self.create_publisher(DiagnosticArray, 'diagnostics', 5)
        any_planner = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(drive, 'cmd_vel_in', self._on_command, any_planner)
        self._level_count = 0
        self._listen_to(_USUAL_LEVELS)
        self.create_service(Trigger, 'abc/release', self._on_release)
        steady_timer(self, 1 / self._config.current.rate_hz, self._publish)
        steady_timer(self, 1.0, self._report)

    def close(self) -> None:
        """Leave the car standing."""
        self._send(fault('shut down'))
        self._output.wait_for_all_acked(Duration(seconds=0.3))

    def _listen_to(self, level_count: int) -> None:
        for level in range(self._level_count + 1, level_count + 1):
            self.create_subscription(HierarchicalPrediction, level_topic(level), self._on_level, 5)
            self._level_count = level

    def _on_level(self, message: Any) -> None:
        stamp = stamp_of(message)
        age = (self.get_clock().now().nanoseconds - stamp) / NANOSECONDS if stamp else 0
        now, age = time.monotonic(), max(age, processing_seconds(message))
        self._policy.observe(
            from_message(message), frame=message.frame_seq, now=now, stamp=stamp, age=age
        )
        if (decision := self._policy.decide(now)) != self._decision:
            self._send(decision)
        self._listen_to(message.level_count)

    def _on_command(self, command: Any) -> None:
        if wanted := motion(command):
            self._command = command
            self._policy.command(*wanted, time.monotonic())
        else:
            self._command = type(command)()
            self.get_logger().error('A command holds NaN or infinity', throttle_duration_sec=5)
        self._publish()

    def _on_release(self, _request: Any, response: Any) -> Any:
        count = self._policy.release(time.monotonic())
        self._publish()
        response.success = count > 0
        response.message = f'released {count} sign(s)' if count else 'no sign holds the car'
        return response

    def _publish(self) -> None:
        self._policy.settings = self._config.current
        self._send(self._policy.decide(time.monotonic()))

    def _send(self, decision: Decision) -> None:
        header, output = header_now(self), limited(self._command, decision)
        if hasattr(output, 'header'):
            output.header.stamp = header.stamp
        self._output.publish(output)
        self._state.publish(
            BrakeState(
                header=header,
                state=int(decision.state),
                reason=decision.reason,
                track_id=decision.track_id,
                max_speed=float(decision.max_speed),
            )
        )
        self._decision = decision

    def _report(self) -> None:
        decision, topic = self._decision, self._output.topic_name
        writers = [info.node_name for info in self.get_publishers_info_by_topic(topic)]
        severity = Severity.WARN if decision.is_fault else Severity.OK
        text = f'{decision.state.name} {decision.reason}'.strip()
        if len(writers) > 1:
            severity = Severity.ERROR
            text = f'another publisher bypasses the guard. {topic} has: {", ".join(writers)}'
            self.get_logger().error(text, throttle_duration_sec=5)
        report = Report(severity, text, {'max_speed': f'{decision.max_speed:.2f}'})
        self._diagnostics.publish(diagnostics_message(self, report))


def main() -> int:
    """Run the node."""
    return run(lambda _: BrakeGuard())


if __name__ == '__main__':
    raise SystemExit(main())
