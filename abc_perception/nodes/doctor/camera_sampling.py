"""Listen to a camera as the perception node would, for `abc-perception doctor`."""

import os
import time
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from abc_perception.nodes.doctor.checkup import CameraSample
from abc_perception.nodes.perception.camera_input import CameraInput
from abc_perception.nodes.perception.settings import check_topic
from abc_perception.nodes.support.dds_profiles import use_default_profile
from abc_perception.wire.stamps import stamp_of


def sample_camera(topic: str, seconds: float) -> CameraSample:
    """Wait up to `seconds` for a first frame, and then listen for as long again."""
    check_topic('--topic', topic)
    use_default_profile('doctor')
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node, executor = rclpy.create_node(f'abc_doctor_{os.getpid()}'), SingleThreadedExecutor()
    sample = CameraSample(node.resolve_topic_name(topic))

    def on_frame(message: Any) -> None:
        sample.arrivals.append(time.monotonic())
        sample.stamps.append(stamp_of(message))
        sample.ages_ms.append((node.get_clock().now().nanoseconds - sample.stamps[-1]) / 1e6)
        sample.last_frame = message

    def on_loss(count: int) -> None:
        sample.lost += count

    try:
        executor.add_node(node)
        camera, start = CameraInput(node, topic, on_frame, on_loss), time.monotonic()
        while time.monotonic() < (sample.arrivals[0] if sample.arrivals else start) + seconds:
            camera.refresh()
            executor.spin_once(0.1)
        sample.silence, sample.reliable = camera.explain_silence(), camera.is_reliable
        sample.calibrated = camera.lens is not None
    finally:
        node.destroy_node()
        rclpy.shutdown()
    return sample
