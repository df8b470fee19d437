"""Drive the simulated car at full speed, narrate what happens, and record a bag."""

import math
import time
from functools import partial
from typing import Any

from abc_msgs.msg import BrakeState, HierarchicalPrediction
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage

from abc_perception.braking.policy import State
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.hierarchy import UNKNOWN
from abc_perception.nodes.demo.lap import CRUISE_SPEED, ROAD, Sample
from abc_perception.nodes.demo.simulator import twist
from abc_perception.sim.car import Car
from abc_perception.wire.messages import processing_seconds
from abc_perception.wire.stamps import NANOSECONDS, stamp_of
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, TRUTH_TOPIC, camera_info_topic, level_topic


class DemoObserver:
    """Sets off once every topic has been heard, and prints a line whenever something is new."""

    def __init__(self, node: Any, bag: BagWriter) -> None:
        self._bag = bag
        self.along = 0.0
        self.run: list[Sample] = []
        self._start: float | None = None
        self._told: set[tuple[int, str]] = set()
        self._brake = (-1, '')
        self._is_ready = self._is_recording = False
        self._light_is_red = True
        self._unheard: set[str] = set()
        self._planner = node.create_publisher(Twist, 'sim/cmd_vel_in', 1)
        levels = {
            level_topic(level): (HierarchicalPrediction, self._on_level) for level in (1, 2, 3)
        }
        for topic, (kind, callback) in {
            **levels,
            'abc/brake': (BrakeState, self._on_brake),
            'sim/odom': (Odometry, self._on_odometry),
            'sim/cmd_vel': (Twist, None),
            SIM_IMAGE_TOPIC: (CompressedImage, None),
            camera_info_topic(SIM_IMAGE_TOPIC): (CameraInfo, None),
            TRUTH_TOPIC: (HierarchicalPrediction, self._on_truth),
        }.items():
            self._unheard.add(topic)
            node.create_subscription(kind, topic, partial(self._on_message, topic, callback), 50)

    def _on_message(self, topic: str, callback: Any, message: Any) -> None:
        self._unheard.discard(topic)
        self._is_recording |= self._is_ready and topic == SIM_IMAGE_TOPIC
        if self._is_recording:
            kind = type(message)
            type_name = f'{kind.__module__.split(".")[0]}/msg/{kind.__name__}'
            self._bag.write_serialised(
                f'/{topic}', time.time_ns(), type_name, serialize_message(message)
            )
        if callback:
            callback(message)

    def _tell(self, text: str) -> None:
        self._start = self._start or time.monotonic()
        print(f'{time.monotonic() - self._start:6.2f} s {self.along:5.2f} m  {text}', flush=True)

    def _on_level(self, message: Any) -> None:
        for sign in message.signs:
            news = sign.track_id, f'{message.level} {sign.label}'
            is_news = sign.label != UNKNOWN and news not in self._told
            if self._is_ready and is_news and not math.isnan(sign.distance):
                self._told.add(news)
                self._tell(
                    f'level {message.level}: {sign.label:<15} sign {sign.track_id}, '
                    f'{sign.distance:.1f} m ahead, '
                    f'{processing_seconds(message) * 1000:.1f} ms after the frame'
                )

    def _on_truth(self, message: Any) -> None:
        self._light_is_red &= not any(sign.label == 'green_light' for sign in message.signs)

    def _on_brake(self, message: Any) -> None:
        self._is_ready |= message.state != State.STOPPED and not self._unheard
        if self._is_ready and (message.state, message.reason) != self._brake:
            self._brake = message.state, message.reason
            reason = f' ({message.reason})' if message.reason else ''
            self._tell(f'guard: {State(message.state).name}{reason}')

    def _on_odometry(self, message: Any) -> None:
        pose, speed = message.pose.pose, message.twist.twist.linear.x
        heading = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        car = Car(pose.position.x, pose.position.y, heading)
        self.along = ROAD.progress(car.position, self.along)
        if not self._unheard:
            curvature = ROAD.curvature_to_follow(car, self.along)
            self._planner.publish(twist(CRUISE_SPEED, CRUISE_SPEED * curvature))
        if self.run and self.run[-1].speed and not speed:
            self._tell('the car stands still')
        seconds = stamp_of(message) / NANOSECONDS
        self.run.append(Sample(seconds, self.along, speed, self._light_is_red))
