"""Draw the debug image on a thread of its own, so that no frame waits for it."""

import time
from collections.abc import Sequence
from typing import Any

from sensor_msgs.msg import Image

from abc_perception.arrays import Picture
from abc_perception.frames.mailbox import Mailbox
from abc_perception.nodes.support.image_messages import image_message
from abc_perception.nodes.support.process import Exit
from abc_perception.results import LevelResult
from abc_perception.vision.annotation import annotate
from abc_perception.wire.topics import DEBUG_TOPIC

_WIDTH = 640
_REST = 4
"""After each picture it rests this many times as long, which leaves the core to perception."""


class DebugView:
    """Shows the newest frame, and only while someone subscribes."""

    def __init__(self, node: Any, shutdown: Exit) -> None:
        """Create the publisher, and start waiting for frames."""
        self._publisher = node.create_publisher(Image, DEBUG_TOPIC, 1)
        self._mailbox: Mailbox[tuple[Picture, Sequence[LevelResult], Any]] = Mailbox()
        self._thread = shutdown.thread(self._draw)

    def offer(self, picture: Picture, levels: Sequence[LevelResult], header: Any) -> None:
        """Hand over a frame whose levels are all published."""
        if self._publisher.get_subscription_count():
            self._mailbox.put((picture, levels, header))

    def close(self) -> None:
        """Wait for the picture that is being drawn."""
        self._mailbox.close()
        self._thread.join()

    def _draw(self) -> None:
        rested = 0.0
        while not self._mailbox.closed:
            if (item := self._mailbox.take(1.0)) and (start := time.monotonic()) >= rested:
                picture, levels, header = item
                drawn = annotate(picture, levels, max_width=_WIDTH)
                self._publisher.publish(image_message(drawn, header))
                now = time.monotonic()
                rested = now + min(_REST * (now - start), 1.0)
