"""Draw the debug images on a thread of their own, so that no frame waits for them."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from abc_msgs.msg import BrakeState
from sensor_msgs.msg import CompressedImage, Image

from abc_perception.arrays import Picture
from abc_perception.nodes.perception.side_thread import SideThread
from abc_perception.nodes.support.image_messages import image_message, jpeg_message
from abc_perception.nodes.support.process import Exit
from abc_perception.results import LevelResult
from abc_perception.vision.annotation import AMBER, GREEN, RED, Colour, add_banner, annotate
from abc_perception.wire.topics import DEBUG_TOPIC

_WIDTH = 640
_REST = 4
"""After each picture it rests this many times as long, which leaves the core to perception."""
_JPEG_QUALITY, _JPEG_PERIOD = 60, 0.095
"""At most about ten small pictures a second leave a Wi-Fi link room for everything else."""
_GUARD_TIMEOUT = 1.0


class _View(NamedTuple):
    picture: Picture
    levels: Sequence[LevelResult]
    header: Any
    fault: str


class DebugView:
    """Shows the newest frame and the brake guard's state, and only while someone subscribes."""

    def __init__(self, node: Any, shutdown: Exit) -> None:
        self._node = node
        self._raw = node.create_publisher(Image, DEBUG_TOPIC, 1)
        self._jpeg = node.create_publisher(CompressedImage, f'{DEBUG_TOPIC}/compressed', 1)
        self._guard_subscription: Any = None
        self._guard: tuple[Any, float] | None = None
        self._rested = self._jpeg_due = 0.0
        self._drawing: SideThread[_View] = SideThread(shutdown, self._draw)

    def refresh(self) -> None:
        """Notice viewers. The guard's frequent messages are received only while there is one."""
        is_watched = self._raw.get_subscription_count() or self._jpeg.get_subscription_count()
        if is_watched and not self._guard_subscription:
            self._guard_subscription = self._node.create_subscription(
                BrakeState, 'abc/brake', self._on_guard, 1
            )
        elif self._guard_subscription and not is_watched:
            self._node.destroy_subscription(self._guard_subscription)
            self._guard_subscription = self._guard = None

    def offer(
        self, picture: Picture, levels: Sequence[LevelResult], header: Any, fault: str = ''
    ) -> None:
        """Hand over a frame whose levels are all published. `fault` says why it was refused."""
        if self._guard_subscription and time.monotonic() >= self._rested:
            self._drawing.offer(_View(picture, levels, header, fault))

    def close(self) -> None:
        """Wait for the picture that is being drawn."""
        self._drawing.close()

    def _on_guard(self, state: Any) -> None:
        self._guard = state, time.monotonic()

    def _draw(self, view: _View) -> None:
        start, wants_raw = time.monotonic(), self._raw.get_subscription_count()
        wants_jpeg = self._jpeg.get_subscription_count() and start >= self._jpeg_due
        if start < self._rested or not (wants_raw or wants_jpeg):
            return
        drawn = annotate(view.picture, view.levels, max_width=_WIDTH, every_level=True)
        notes = [(f'Blind: {view.fault}', RED)] if view.fault else []
        if guard := self._guard:
            notes.append(_describe(guard[0], age=start - guard[1]))
        add_banner(drawn, notes)
        if wants_raw:
            self._raw.publish(image_message(drawn, view.header))
        if wants_jpeg:
            self._jpeg.publish(jpeg_message(drawn, view.header, quality=_JPEG_QUALITY))
            self._jpeg_due = start + _JPEG_PERIOD
        now = time.monotonic()
        self._rested = now + min(_REST * (now - start), 1.0)


def _describe(guard: Any, *, age: float) -> tuple[str, Colour]:
    if age > _GUARD_TIMEOUT:
        return 'Guard: silent', RED
    reason = f' ({guard.reason})' if guard.reason else ''
    if guard.state == BrakeState.CLEAR:
        return f'Guard: CLEAR{reason}', GREEN
    if guard.state == BrakeState.LIMITED:
        return f'Guard: LIMITED to {guard.max_speed:.2f} m/s{reason}', AMBER
    return f'Guard: STOPPED{reason}', RED
