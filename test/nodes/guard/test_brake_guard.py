import math
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
from abc_msgs.msg import BrakeState, HierarchicalPrediction
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from std_srvs.srv import Trigger

from abc_perception.nodes.support.ros_messages import PREDICTION_TYPES, header_now
from abc_perception.wire.messages import to_message
from drawn import LIMIT_30, NO_ENTRY, STOP, levels_for

FORWARD = Twist(linear=Vector3(x=1.0), angular=Vector3(z=0.1))


class Car:
    """Perception, a planner and the motors around the guard."""

    def __init__(self, probe, command=FORWARD):
        self.probe, self.command, self.view = probe, command, levels_for()
        self.motors = probe.collect(type(command), 'cmd_vel')
        self.states = probe.collect(BrakeState, 'abc/brake')
        self._levels = [probe.publisher(HierarchicalPrediction, f'abc/level{n}') for n in (1, 2, 3)]
        self._numbers = count()
        planner = probe.publisher(type(command), 'cmd_vel_in')
        self.perception = probe.every(0.03, self.perceive)
        self.planner = probe.every(0.03, lambda: planner.publish(self.command))

    def perceive(self):
        header, number = header_now(self.probe.node), next(self._numbers)
        for result in self.view:
            self._levels[result.level - 1].publish(
                to_message(PREDICTION_TYPES, result, header, number)
            )

    def gets(self, command):
        return self.probe.next(self.motors, lambda message: message == command)

    def reports(self, reason):
        return self.probe.next(self.states, lambda state: state.reason == reason)


def test_level_1_alone_brakes_with_no_further_command(graph, probe):
    graph.start('brake_guard', {'perception_timeout_s': 60, 'command_timeout_s': 60, 'rate_hz': 5})
    car = Car(probe)
    car.gets(FORWARD)
    car.reports('')
    car.perception.cancel()
    car.planner.cancel()
    probe.spin(0.2)
    car.view, states = levels_for(STOP)[:1], []
    # Flicker far faster than the 5 Hz timer: only answers from the callback can follow each change.
    for track in range(1, 6):
        car.view = levels_for(STOP, track=track)[:1]
        car.perceive()
        car.view = levels_for()[:1]
        for _ in range(3):
            car.perceive()
        states.append(car.reports('urgent'))
        car.reports('')
    assert [(state.state, state.track_id, state.max_speed) for state in states] == [
        (BrakeState.STOPPED, n, 0) for n in range(1, 6)
    ]
    assert car.motors.count(Twist()) >= 5


def test_a_closed_road_allows_reversing_and_a_release(graph, probe):
    graph.start('brake_guard')
    car = Car(probe)
    car.view = levels_for(NO_ENTRY)
    car.gets(Twist(angular=Vector3(z=0.1)))
    car.command = Twist(linear=Vector3(x=-0.2))
    car.gets(car.command)
    car.command = FORWARD
    assert probe.call(Trigger, 'abc/release').success
    car.gets(FORWARD)


def test_it_fails_safe_even_while_the_ros_clock_stands_still(graph, probe):
    guard = graph.start('brake_guard', {'use_sim_time': True})
    car = Car(probe)
    for timer, reason in ((car.perception, 'stale perception'), (car.planner, 'stale command')):
        car.gets(FORWARD)
        timer.cancel()
        car.reports(reason)
        car.gets(Twist())
        timer.reset()
    car.command = Twist(linear=Vector3(x=math.nan))
    car.gets(Twist())
    car.command = FORWARD
    car.gets(FORWARD)
    guard.send_signal(signal.SIGINT)
    car.reports('shut down')
    assert guard.wait(30) == 0
    probe.spin(0.2)
    assert car.motors[-1] == Twist()


def test_twist_stamped_is_limited_along_its_curve(graph, probe):
    graph.start('brake_guard', {'drive_type': 'twist_stamped', 'actions.speed_limit_30': 25})
    car = Car(probe, TwistStamped(twist=FORWARD))
    car.view = levels_for(LIMIT_30)
    output = probe.next(car.motors, lambda message: message.twist.linear.x == 0.5)
    assert output.twist.angular.z == pytest.approx(0.05)
    assert output.header.stamp.sec > 0


def test_ackermann_keeps_steering_while_it_brakes(graph, probe):
    messages = pytest.importorskip('ackermann_msgs.msg', reason='needs ackermann_msgs')
    graph.start('brake_guard', {'drive_type': 'ackermann'})
    drive = messages.AckermannDrive(speed=1.0, steering_angle=0.25, acceleration=0.5)
    car = Car(probe, messages.AckermannDriveStamped(drive=drive))
    probe.next(car.motors, lambda message: message.drive == drive)
    car.view = levels_for(STOP)
    probe.next(
        car.motors, lambda message: message.drive == messages.AckermannDrive(steering_angle=0.25)
    )


def test_a_second_publisher_on_the_output_is_an_error(graph, probe):
    graph.start('brake_guard')
    reports = probe.collect(DiagnosticArray, 'diagnostics')
    assert probe.next(reports).status[0].level != DiagnosticStatus.ERROR
    probe.publisher(Twist, 'cmd_vel')
    error = probe.next(reports, lambda report: 'probe' in report.status[0].message)
    assert error.status[0].level == DiagnosticStatus.ERROR


def test_the_planner_in_the_readme(graph, probe):
    root = Path(__file__).parents[3]
    script = root / 'examples' / 'planner.py'
    assert script.read_text() in (root / 'README.md').read_text()
    with subprocess.Popen(
        [sys.executable, script, '--ros-args', '-r', f'__ns:={graph.namespace}']
    ) as planner:
        try:
            car, cruise = Car(probe), Twist(linear=Vector3(x=0.5))
            car.gets(cruise)
            car.view = levels_for(STOP)
            car.gets(Twist())
            car.view = levels_for()
            car.gets(cruise)
            car.perception.cancel()
            car.gets(Twist())
        finally:
            planner.kill()
