"""The `source` node: a camera driver for a device, video, folder or bag."""

import time
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated

from rclpy.node import Node

from abc_perception.errors import InputError
from abc_perception.frames.pacing import Pacer
from abc_perception.frames.sources import read_frames
from abc_perception.nodes.perception.settings import PerceptionSettings, check_topic
from abc_perception.nodes.playback.camera_output import CameraOutput
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import Exit, run
from abc_perception.nodes.support.ros_messages import header_now

_DISCOVERY_TIME = 0.5
"""A match is seen on this side a little before the subscriber is ready for frames."""


@dataclass(frozen=True)
class SourceSettings:
    """The node's parameters."""

    source: Annotated[str, 'A camera device or its number, a video, a folder or a bag'] = '0'
    image_topic: Annotated[str, 'The topic to publish'] = PerceptionSettings.image_topic
    bag_topic: Annotated[str, 'Which camera of a bag to play, if it has several'] = ''
    rate_hz: Annotated[float, 'The frame rate for a folder of pictures'] = 30.0
    loop: Annotated[bool, 'Start again at the end'] = False

    def __post_init__(self) -> None:
        """Refuse values out of range."""
        check_topic('image_topic', self.image_topic)
        if not 0 < self.rate_hz <= 1000:
            raise InputError(f'rate_hz must be above 0 and at most 1000, not {self.rate_hz}')

    @property
    def path(self) -> Path:
        """The source's file, folder or device."""
        path = Path(self.source).expanduser()
        return Path(f'/dev/video{path}') if self.source.isdecimal() and not path.exists() else path


class SourceNode(Node):
    """Waits for a subscriber, so that no frame is lost, and stamps frames as it sends them."""

    def __init__(self, shutdown: Exit) -> None:
        """Start playing."""
        super().__init__('source')
        fixed = SourceSettings.__annotations__
        self._settings = Parameters(self, SourceSettings(), fixed=fixed).current
        self._camera = CameraOutput(self, self._settings.image_topic)
        self._shutdown = shutdown
        self._thread = shutdown.thread(self._play, ends_program=True)

    def close(self) -> None:
        """Wait for the frame that is being sent."""
        self._thread.join(timeout=2)

    def _play(self) -> None:
        settings, shutdown = self._settings, self._shutdown
        pacer = Pacer(speed=1, rate_hz=settings.rate_hz, cancelled=lambda: shutdown.requested)
        is_live = settings.path.is_char_device()
        while not shutdown.requested:
            frames = read_frames(settings.path, topic=settings.bag_topic)
            first = next(frames, None)
            if first is None:
                raise InputError(f'{settings.path} has no readable frames')
            while not (
                is_live or self._camera.images.get_subscription_count() or shutdown.requested
            ):
                time.sleep(0.05)
                if self._camera.images.get_subscription_count():
                    time.sleep(_DISCOVERY_TIME)
            for frame in chain([first], frames):
                message = self._camera.message(frame)
                if not is_live:
                    pacer.wait_for(frame.time)
                if shutdown.requested:
                    return
                self._camera.publish(message, frame, header_now(self, 'camera'))
            if not settings.loop:
                time.sleep(_DISCOVERY_TIME)
                self.get_logger().info(f'Played {settings.path} to its end')
                return


def main() -> int:
    """Run the node."""
    return run(SourceNode)


if __name__ == '__main__':
    raise SystemExit(main())
