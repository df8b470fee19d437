"""Drive the simulated car at full speed, narrate what happens, and record a bag."""

import math
import time
from functools import partial
from typing import Any

from abc_msgs.msg import BrakeState, HierarchicalPrediction
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage

from abc_perception.braking.policy import State
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.hierarchy import UNKNOWN
from abc_perception.sim.course import Post
from abc_perception.wire.messages import processing_seconds
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, TRUTH_TOPIC, camera_info_topic, level_topic

CRUISE_SPEED = 1.0


class DemoObserver:
    """Sets off once every topic has been heard, and prints a line whenever something is new."""

    def __init__(self, node: Any, bag: BagWriter, stop_sign: Post) -> None:
        """Subscribe to everything."""
        self._bag, self._stop_sign = bag, stop_sign
        self._start: float | None = None
        self._told: set[tuple[int, int]] = set()
        self._brake = (-1, '')
        self._braked_at: float | None = None
        self.x = 0.0
        self.halted_at: float | None = None
        """Where the car first stood still for a sign."""
        self.is_ready = False
        """Whether the guard has let the car go yet."""
        self._recording = False
        self._unheard: set[str] = set()
        self._planner = node.create_publisher(Twist, 'sim/cmd_vel_in', 1)
        levels = {
            level_topic(level): (HierarchicalPrediction, self._on_level) for level in (1, 2, 3)
        }
        for topic, (kind, callback) in {
            **levels,
            'abc/brake': (BrakeState, self._on_brake),
            'sim/pose': (PoseStamped, self._on_pose),
            'sim/cmd_vel': (Twist, None),
            SIM_IMAGE_TOPIC: (CompressedImage, None),
            camera_info_topic(SIM_IMAGE_TOPIC): (CameraInfo, None),
            TRUTH_TOPIC: (HierarchicalPrediction, None),
        }.items():
            self._unheard.add(topic)
            node.create_subscription(kind, topic, partial(self._on_message, topic, callback), 50)

    def describe_stop(self) -> str:
        """Say where the car stopped."""
        assert self.halted_at is not None
        assert self._braked_at is not None
        return (
            f'Stopping distance {self.halted_at - self._braked_at:.2f} m. '
            f'The car stood {self._stop_sign.x - self.halted_at:.2f} m before the stop sign.'
        )

    def _on_message(self, topic: str, callback: Any, message: Any) -> None:
        self._unheard.discard(topic)
        if topic == 'sim/pose' and not self._unheard:
            self._planner.publish(Twist(linear=Vector3(x=CRUISE_SPEED)))
        self._recording |= self.is_ready and topic == SIM_IMAGE_TOPIC
        if self._recording:
            kind = type(message)
            type_name = f'{kind.__module__.split(".")[0]}/msg/{kind.__name__}'
            self._bag.write_serialised(
                f'/{topic}', time.time_ns(), type_name, serialize_message(message)
            )
        if callback:
            callback(message)

    def _tell(self, text: str) -> None:
        self._start = self._start or time.monotonic()
        print(f'{time.monotonic() - self._start:6.2f} s {self.x:5.2f} m  {text}', flush=True)

    def _on_level(self, message: Any) -> None:
        for sign in message.signs:
            is_news = sign.label != UNKNOWN and (sign.track_id, message.level) not in self._told
            if self.is_ready and is_news and not math.isnan(sign.distance):
                self._told.add((sign.track_id, message.level))
                self._tell(
                    f'level {message.level}: {sign.label:<15} sign {sign.track_id}, '
                    f'{sign.distance:.1f} m ahead, '
                    f'{processing_seconds(message) * 1000:.1f} ms after the frame'
                )

    def _on_brake(self, message: Any) -> None:
        self.is_ready |= message.state != State.STOPPED and not self._unheard
        if self.is_ready and (message.state, message.reason) != self._brake:
            self._brake = message.state, message.reason
            limit = f' to {message.max_speed:.2f} m/s' if 0 < message.max_speed < math.inf else ''
            reason = f' ({message.reason})' if message.reason else ''
            self._tell(f'guard: {State(message.state).name}{limit}{reason}')
            if message.state == State.STOPPED and message.track_id and self.halted_at is None:
                self._braked_at = self.x

    def _on_pose(self, message: Any) -> None:
        standing, self.x = message.pose.position.x == self.x, message.pose.position.x
        if standing and self._braked_at is not None and self.halted_at is None:
            self.halted_at = self.x
            self._tell('the car stands still')
