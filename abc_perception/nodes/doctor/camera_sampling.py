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

_DISCOVERY_S = 6
"""Finding a camera that runs can take seconds on a busy machine."""


def sample_camera(topic: str, seconds: float) -> CameraSample:
    """Wait for a first frame, and then listen for `seconds`."""
    check_topic('--topic', topic)
    use_default_profile('doctor')
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node, executor = rclpy.create_node(f'abc_doctor_{os.getpid()}'), SingleThreadedExecutor()
    sample = CameraSample(node.resolve_topic_name(topic))

    def on_frame(message: Any) -> None:
        sample.arrivals.append(time.monotonic())
        sample.stamps.append(stamp_of(message))
        sample.ages_ms.append((node.get_clock().now().nanoseconds - sample.stamps[-1]) / 1e6)
        sample.repeats += bool(sample.last_frame) and bytes(message.data) == bytes(
            sample.last_frame.data
        )
        sample.last_frame = message

    def on_loss(count: int) -> None:
        sample.lost += count

    try:
        executor.add_node(node)
        camera = CameraInput(node, topic, on_frame, on_loss)
        give_up = time.monotonic() + max(seconds, _DISCOVERY_S)
        while time.monotonic() < (sample.arrivals[0] + seconds if sample.arrivals else give_up):
            camera.refresh()
            executor.spin_once(0.1)
        sample.silence, sample.reliable = camera.explain_silence(), camera.is_reliable
        sample.calibrated = camera.lens is not None
    finally:
        node.destroy_node()
        rclpy.shutdown()
    return sample
