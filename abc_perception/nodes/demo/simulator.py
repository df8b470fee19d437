"""The `simulator` node: a car on a drawn track. It has no part in the real `cmd_vel`."""

import math
import time
from dataclasses import dataclass
from typing import Annotated, Any

from abc_msgs.msg import HierarchicalPrediction
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Float32

from abc_perception.bundle import Bundle
from abc_perception.errors import InputError
from abc_perception.nodes.support.image_messages import jpeg_message
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import run, steady_timer
from abc_perception.nodes.support.ros_messages import PREDICTION_TYPES, header_now
from abc_perception.results import LevelResult, Sign
from abc_perception.sim.camera import Camera, SignInView
from abc_perception.sim.car import Car
from abc_perception.sim.course import DEMO_COURSE, SIGN_SIZE, parse_course
from abc_perception.sim.optics import HEIGHT, WIDTH, Optics, focal_length
from abc_perception.sim.road import Road
from abc_perception.sim.world import World
from abc_perception.wire.messages import to_message
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, TRUTH_TOPIC, camera_info_topic

RUN_OUT = 0.6
"""How far past the last sign the built-in driver goes, in metres."""
_CONTROL_HZ = 30
_RANGES = {
    'cruise_speed': (0, 10),
    'rate_hz': (1, 120),
    'field_of_view_deg': (30, 150),
    'sign_size_m': (0.02, 0.3),
    'deceleration': (0.1, 20),
    'red_time_s': (0.1, 3600),
}


@dataclass(frozen=True)
class SimulatorSettings:
    """The node's parameters. Only `cruise_speed` may change while it runs."""

    signs: Annotated[tuple[str, ...], '"label x y" or "id x y" in metres, y to the left'] = (
        DEMO_COURSE
    )
    curves: Annotated[str, '"start radius degrees" for each, with commas between them'] = ''
    cruise_speed: Annotated[float, "The built-in driver's speed in m/s"] = 1.0
    rate_hz: Annotated[float, "The camera's frame rate"] = 30.0
    field_of_view_deg: Annotated[float, "The lens's horizontal angle"] = 65.0
    sign_size_m: Annotated[float, "The signs' width"] = SIGN_SIZE
    deceleration: Annotated[float, "The brakes' m/s²"] = Car.deceleration
    red_time_s: Annotated[float, 'A traffic_light turns green once the car has stood so long'] = 2.0

    def __post_init__(self) -> None:
        parse_course(self.signs)
        Road.parse(self.curves)
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f'{name} must be from {low} to {high}, not {getattr(self, name)}')


class Simulator(Node):
    """Obeys `sim/cmd_vel`. Its driver keeps the lane, ignores signs and feeds `sim/cmd_vel_in`."""

    def __init__(self) -> None:
        super().__init__('simulator')
        fixed = {'signs', 'curves', *_RANGES} - {'cruise_speed'}
        self._config = Parameters(self, SimulatorSettings(), fixed=fixed)
        settings = self._config.current
        posts, road = parse_course(settings.signs), Road.parse(settings.curves)
        car = Car(deceleration=settings.deceleration)
        self._world = World(road, posts, car, red_time_s=settings.red_time_s)
        self._finish = max((post.x for post in posts), default=math.inf) + RUN_OUT
        self._optics = Optics(focal_length(settings.field_of_view_deg), settings.sign_size_m)
        self._camera = Camera(self._world.posts, road=road, optics=self._optics)
        self._levels = Bundle.load().hierarchy.levels
        self._command, self._moved_at, self._frames = Twist(), time.monotonic(), 0

        self._images = self.create_publisher(CompressedImage, SIM_IMAGE_TOPIC, 5)
        self._info = self.create_publisher(CameraInfo, camera_info_topic(SIM_IMAGE_TOPIC), 5)
        self._truth = self.create_publisher(HierarchicalPrediction, TRUTH_TOPIC, 5)
        self._pose = self.create_publisher(PoseStamped, 'sim/pose', 5)
        self._odometry = self.create_publisher(Odometry, 'sim/odom', 5)
        self._stop_line = self.create_publisher(Float32, 'sim/stop_line', 5)
        self._driver = self.create_publisher(Twist, 'sim/cmd_vel_in', 1)
        self.create_subscription(Twist, 'sim/cmd_vel', self._on_command, 1)
        steady_timer(self, 1 / settings.rate_hz, self._shoot)
        steady_timer(self, 1 / _CONTROL_HZ, self._sense_and_steer)

    def close(self) -> None:
        """The simulator has no last message."""

    def _move(self) -> None:
        now = time.monotonic()
        self._world.drive(self._command.linear.x, self._turn_rate(), now - self._moved_at)
        self._moved_at = now

    def _turn_rate(self) -> float:
        return self._world.car.turn_rate_for(self._command.linear.x, self._command.angular.z)

    def _on_command(self, command: Any) -> None:
        self._move()
        if math.isfinite(command.linear.x + command.angular.z):
            self._command = command

    def _shoot(self) -> None:
        self._move()
        header, focal = header_now(self, 'camera'), self._optics.focal
        self._camera.posts = self._world.posts
        picture, in_view = self._camera.render(self._world.car)
        matrix = [focal, 0.0, WIDTH / 2, 0.0, focal, HEIGHT / 2, 0.0, 0.0, 1.0]
        self._info.publish(CameraInfo(header=header, width=WIDTH, height=HEIGHT, k=matrix))
        self._images.publish(jpeg_message(picture, header))
        self._frames += 1
        truth = self._ground_truth(in_view)
        self._truth.publish(to_message(PREDICTION_TYPES, truth, header, self._frames))

    def _ground_truth(self, in_view: list[SignInView]) -> LevelResult:
        fine, count = self._levels[-1], len(self._levels)
        signs = [
            Sign(
                fine.labels[id_], id_, 1, fine.urgent[id_], sign.box, sign.index + 1, sign.distance
            )
            for sign in in_view
            if (id_ := sign.class_id) < len(fine.labels)
        ]
        return LevelResult(count, count, tuple(signs), (WIDTH, HEIGHT))

    def _sense_and_steer(self) -> None:
        self._move()
        world, car = self._world, self._world.car
        pose = PoseStamped(header=header_now(self, 'track'))
        pose.pose.position.x, pose.pose.position.y = float(car.x), float(car.y)
        pose.pose.orientation.z = math.sin(car.heading / 2)
        pose.pose.orientation.w = math.cos(car.heading / 2)
        self._pose.publish(pose)
        odometry = Odometry(header=pose.header, child_frame_id='camera')
        odometry.pose.pose, odometry.twist.twist = pose.pose, twist(car.speed, self._turn_rate())
        self._odometry.publish(odometry)
        if line := world.stop_line_ahead():
            self._stop_line.publish(Float32(data=line))

        if self.count_publishers(self._driver.topic_name) <= 1:  # Else a planner has taken over.
            speed = self._config.current.cruise_speed if world.along < self._finish else 0
            self._driver.publish(twist(speed, speed * world.steering()))


def twist(speed: float, turn_rate: float) -> Any:
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(turn_rate)))


def main() -> int:
    return run(lambda _: Simulator())


if __name__ == '__main__':
    raise SystemExit(main())
