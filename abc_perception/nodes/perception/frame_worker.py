"""Take the newest frame through the pipeline, and publish each level as it is ready."""

import time
from dataclasses import dataclass
from itertools import count
from typing import Any

from abc_perception.errors import FrameError
from abc_perception.frames.decoding import decode_message
from abc_perception.frames.mailbox import Mailbox
from abc_perception.nodes.perception.outputs import Outputs
from abc_perception.nodes.perception.settings import PerceptionSettings
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.ros_messages import header_now
from abc_perception.pipeline import Pipeline
from abc_perception.results import Status, blind
from abc_perception.vision.anytime import AnytimePolicy
from abc_perception.vision.distance import Lens
from abc_perception.wire.health import Health
from abc_perception.wire.stamps import NANOSECONDS, FreezeDetector, stamp_of

_NO_CAMERA_PERIOD = 0.1


@dataclass(frozen=True)
class _Arrival:
    message: Any
    lens: Lens | None
    received: float
    number: int


class FrameWorker:
    """`submit` is called by the executor. `work` has its own thread, and publishes all levels."""

    def __init__(
        self,
        node: Any,
        pipeline: Pipeline,
        outputs: Outputs,
        parameters: Parameters[PerceptionSettings],
        health: Health,
    ) -> None:
        """Start with an empty mailbox."""
        self._node, self._pipeline, self._outputs = node, pipeline, outputs
        self._parameters, self._health = parameters, health
        self._mailbox: Mailbox[_Arrival] = Mailbox()
        self._numbers = count(1)
        self._anytime, self._freeze = AnytimePolicy(), FreezeDetector()
        self.camera_is_silent = False

    def submit(self, message: Any, lens: Lens | None) -> None:
        """Offer a frame. It replaces one that is still waiting."""
        now = time.monotonic()
        if self._mailbox.put(_Arrival(message, lens, now, next(self._numbers))):
            self._health.note('frames_dropped', now)

    def open(self) -> None:
        """Get ready for `work`, again after a `close`. Frame numbers go on counting."""
        self._mailbox = Mailbox()

    def close(self) -> None:
        """Make `work` return after the stage that is running."""
        self._mailbox.close()

    def work(self) -> None:
        """Answer frames, and report their absence, until closed."""
        while True:
            timeout = self._parameters.current.camera_timeout_s
            frame = self._mailbox.take(_NO_CAMERA_PERIOD if self.camera_is_silent else timeout)
            if self._mailbox.closed:
                return
            self.camera_is_silent = frame is None
            if frame is None:
                self._report_blind(Status.NO_CAMERA, header_now(self._node), next(self._numbers))
                continue
            try:
                self._answer(frame, timeout)
            except FrameError as error:
                self._report_blind(Status.BAD_FRAME, frame.message.header, frame.number)
                self._health.note('frames_bad', frame.received)
                self._health.fault(f'bad frame: {error}', frame.received)
                self._node.get_logger().error(f'Bad frame: {error}', throttle_duration_sec=5)

    def _answer(self, frame: _Arrival, timeout: float) -> None:
        settings, header, stamp = (
            self._parameters.current,
            frame.message.header,
            stamp_of(frame.message),
        )
        if self._freeze.frozen_for(stamp, frame.received) > timeout:
            self._report_blind(Status.NO_CAMERA, header, frame.number)
            self._health.fault('the camera repeats one stamp', frame.received)
            self._node.get_logger().error('The camera repeats one stamp', throttle_duration_sec=5)
            return

        picture = decode_message(frame.message)
        self._pipeline.options = settings.options
        frame_time = stamp / NANOSECONDS if stamp else frame.received
        levels = []
        for result in self._pipeline.process(picture, time=frame_time, lens=frame.lens):
            elapsed = time.monotonic() - frame.received
            self._outputs.level(result, header, frame.number, elapsed)
            self._health.note(f'level{result.level}_latency_ms', frame.received, elapsed * 1000)
            levels.append(result)
            if not result.signs:
                continue  # No stage runs for the later levels, so they need not give way.
            if result.level == result.level_count:
                self._anytime.completed()
            elif self._mailbox.closed or self._anytime.gives_way(
                elapsed_ms=elapsed * 1000,
                deadline_ms=settings.deadline_ms,
                newer_frame=self._mailbox.full,
            ):
                self._health.note('frames_cut_short', frame.received)
                break

        self._health.note('frames_processed', frame.received)
        self._outputs.extras(picture, levels, header)

    def _report_blind(self, status: Status, header: Any, number: int) -> None:
        for result in blind(status, self._pipeline.level_count):
            self._outputs.level(result, header, number, 0)
