"""The `perception` node: camera frames in, a prediction for each level out."""

import gc
import threading
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from abc_perception.bundle import Bundle
from abc_perception.nodes.perception.camera_input import CameraInput
from abc_perception.nodes.perception.debug_view import DebugView
from abc_perception.nodes.perception.frame_worker import FrameWorker
from abc_perception.nodes.perception.outputs import Outputs
from abc_perception.nodes.perception.settings import FIXED, PerceptionSettings
from abc_perception.nodes.support.dds_profiles import use_default_profile
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import Exit, run, steady_timer
from abc_perception.nodes.support.ros_messages import diagnostics_message
from abc_perception.pipeline import Pipeline
from abc_perception.wire.health import Health, Severity
from abc_perception.wire.stamps import stamp_of

_MOST_LOST_AT_ONCE = 1000


class PerceptionNode(LifecycleNode):
    """Configuring warms the model up. While the node is active, it listens and answers."""

    def __init__(self, shutdown: Exit) -> None:
        """Load the model, so that a bad one is refused at once, and activate unless told not to."""
        super().__init__('perception')
        self._shutdown = shutdown
        self._config = Parameters(self, PerceptionSettings(), fixed=FIXED)
        settings = self._config.current
        bundle = Bundle.load(settings.model)
        self._pipeline = Pipeline(
            bundle, device=settings.device, threads=settings.threads, crops=settings.crops
        )
        self._health = Health()
        self._debug = DebugView(self, shutdown)
        outputs = Outputs(self, self._pipeline.level_count, self._debug)
        self._worker = FrameWorker(self, self._pipeline, outputs, self._config, self._health)
        self._diagnostics = self.create_publisher(DiagnosticArray, 'diagnostics', 5)
        self._thread: threading.Thread | None = None
        steady_timer(self, 0.1, self._follow_camera)
        steady_timer(self, 1.0, self._report)
        if settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_configure(self, state: Any) -> Any:
        """Warm up."""
        self._pipeline.warm_up()
        gc.freeze()  # A full collection of all that was imported would stall a frame.
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> Any:
        """Start answering frames."""
        self._worker.open()
        self._camera = self._listen()
        self._thread = self._shutdown.thread(self._worker.work)
        self.get_logger().info(f'Ready, on {self._config.current.device}')
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: Any) -> Any:
        """Fall silent, which makes the brake guard stop the car."""
        self._fall_silent()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def close(self) -> None:
        """Stop listening, and wait for the running stage."""
        self._fall_silent()
        self._debug.close()

    def _listen(self) -> CameraInput:
        return CameraInput(self, self._config.current.image_topic, self._on_frame, self._on_loss)

    def _fall_silent(self) -> None:
        if self._thread:
            self._camera.close()
            self._worker.close()
            self._thread.join()
            self._thread = None

    def _on_frame(self, message: Any) -> None:
        now, stamp = time.monotonic(), stamp_of(message)
        self._health.note('frames_received', now)
        if stamp:
            self._health.note(
                'frame_age_ms', now, (self.get_clock().now().nanoseconds - stamp) / 1e6
            )
        else:
            self._health.note('zero_stamp', now)
        self._worker.submit(message, self._camera.lens)

    def _on_loss(self, count: int) -> None:
        for _ in range(min(count, _MOST_LOST_AT_ONCE)):
            self._health.note('frames_lost', time.monotonic())

    def _follow_camera(self) -> None:
        if self._thread:
            if self._config.current.image_topic != self._camera.given_topic:
                self._camera.close()
                self._camera = self._listen()
            self._camera.refresh()

    def _report(self) -> None:
        now = time.monotonic()
        if not self._thread:
            self._health.fault('the node is not active', now)
        elif self._worker.camera_is_silent:
            cause = self._camera.explain_silence()
            self._health.fault(cause, now)
            self.get_logger().error(f'Blind: {cause}', throttle_duration_sec=5)
        report = self._health.report(now)
        if report.severity == Severity.WARN:
            self.get_logger().warning(report.message, throttle_duration_sec=30)
        self._diagnostics.publish(diagnostics_message(self, report))


def main() -> int:
    """Run the node."""
    use_default_profile('perception')
    return run(PerceptionNode)


if __name__ == '__main__':
    raise SystemExit(main())
