"""Drive straight ahead, unless a sign is urgent or perception has gone quiet."""

import time

import rclpy
from abc_msgs.msg import HierarchicalPrediction
from geometry_msgs.msg import Twist, Vector3

clear_until = 0.0


def on_level1(prediction: HierarchicalPrediction) -> None:
    """An all-clear is good for 0.3 s."""
    global clear_until
    clear_until = 0.0 if prediction.urgent else time.monotonic() + 0.3
    drive()


def drive() -> None:
    """Send the speed."""
    motors.publish(Twist(linear=Vector3(x=0.5 if time.monotonic() < clear_until else 0.0)))


rclpy.init()
node = rclpy.create_node('planner')
motors = node.create_publisher(Twist, 'cmd_vel', 1)
node.create_subscription(HierarchicalPrediction, 'abc/level1', on_level1, 5)
node.create_timer(0.05, drive)
rclpy.spin(node)
