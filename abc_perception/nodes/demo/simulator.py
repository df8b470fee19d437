"""The `simulator` node: a car on a drawn track. It has no part in the real `cmd_vel`."""

import math
import time
from dataclasses import dataclass
from typing import Annotated, Any

from abc_msgs.msg import HierarchicalPrediction
from geometry_msgs.msg import PoseStamped, Twist
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage

from abc_perception.bundle import Bundle
from abc_perception.errors import InputError
from abc_perception.nodes.support.image_messages import jpeg_message
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import run, steady_timer
from abc_perception.nodes.support.ros_messages import PREDICTION_TYPES, header_now
from abc_perception.results import LevelResult, Sign
from abc_perception.sim.camera import FOCAL, HEIGHT, WIDTH, Camera
from abc_perception.sim.course import DEMO_COURSE, Car, parse_course
from abc_perception.wire.messages import to_message
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, TRUTH_TOPIC, camera_info_topic

RUN_OUT = 0.6
"""How far past the last sign the autopilot drives, in metres."""


@dataclass(frozen=True)
class SimulatorSettings:
    """The node's parameters."""

    signs: Annotated[tuple[str, ...], '"GTSRB-id x y" in metres, y to the left'] = DEMO_COURSE
    cruise_speed: Annotated[float, "The autopilot's speed in m/s"] = 1.0
    rate_hz: Annotated[float, "The camera's frame rate"] = 30.0

    def __post_init__(self) -> None:
        """Refuse values out of range."""
        parse_course(self.signs)
        if not (0 <= self.cruise_speed <= 10 and 1 <= self.rate_hz <= 120):
            raise InputError('cruise_speed must be from 0 to 10, and rate_hz from 1 to 120')


class Simulator(Node):
    """Obeys `sim/cmd_vel`. Its autopilot ignores signs, and drives `sim/cmd_vel_in`."""

    def __init__(self) -> None:
        """Put the car at the start."""
        super().__init__('simulator')
        self._config = Parameters(self, SimulatorSettings(), fixed=('signs', 'rate_hz'))
        posts = parse_course(self._config.current.signs)
        self._finish = max((post.x for post in posts), default=math.inf) + RUN_OUT
        self._camera, self._car, self._command = Camera(posts), Car(), Twist()
        self._levels = Bundle.load().hierarchy.levels
        self._moved_at, self._frames = time.monotonic(), 0

        self._images = self.create_publisher(CompressedImage, SIM_IMAGE_TOPIC, 5)
        self._info = self.create_publisher(CameraInfo, camera_info_topic(SIM_IMAGE_TOPIC), 5)
        self._truth = self.create_publisher(HierarchicalPrediction, TRUTH_TOPIC, 5)
        self._pose = self.create_publisher(PoseStamped, 'sim/pose', 5)
        self._autopilot = self.create_publisher(Twist, 'sim/cmd_vel_in', 1)
        self.create_subscription(Twist, 'sim/cmd_vel', self._on_command, 1)
        steady_timer(self, 1 / self._config.current.rate_hz, self._step)

    def close(self) -> None:
        """Nothing is left to do."""

    def _move(self) -> None:
        now = time.monotonic()
        self._car.drive(self._command.linear.x, self._command.angular.z, now - self._moved_at)
        self._moved_at = now

    def _on_command(self, command: Any) -> None:
        self._move()
        if math.isfinite(command.linear.x + command.angular.z):
            self._command = command

    def _step(self) -> None:
        self._move()
        car, header, fine = self._car, header_now(self, 'camera'), self._levels[-1]
        picture, in_view = self._camera.render(car)
        matrix = [FOCAL, 0.0, WIDTH / 2, 0.0, FOCAL, HEIGHT / 2, 0.0, 0.0, 1.0]
        self._info.publish(CameraInfo(header=header, width=WIDTH, height=HEIGHT, k=matrix))
        self._images.publish(jpeg_message(picture, header))

        signs = tuple(
            Sign(
                fine.labels[s.class_id],
                s.class_id,
                1,
                fine.urgent[s.class_id],
                s.box,
                s.index + 1,
                s.distance,
            )
            for s in in_view
        )
        self._frames += 1
        truth = LevelResult(len(self._levels), len(self._levels), signs, (WIDTH, HEIGHT))
        self._truth.publish(to_message(PREDICTION_TYPES, truth, header, self._frames))

        pose = PoseStamped()
        pose.header.stamp, pose.header.frame_id = header.stamp, 'track'
        pose.pose.position.x, pose.pose.position.y = float(car.x), float(car.y)
        pose.pose.orientation.z = math.sin(car.heading / 2)
        pose.pose.orientation.w = math.cos(car.heading / 2)
        self._pose.publish(pose)

        if self.count_publishers(self._autopilot.topic_name) <= 1:  # Else a planner has taken over.
            cruise = Twist()
            cruise.linear.x = self._config.current.cruise_speed if car.x < self._finish else 0.0
            self._autopilot.publish(cruise)


def main() -> int:
    """Run the node."""
    return run(lambda _: Simulator())


if __name__ == '__main__':
    raise SystemExit(main())
