"""The `recorder` node: it writes one bag of the run, from a process of low priority."""

import os
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

import cv2
from rclpy.node import Node

from abc_perception.errors import InputError
from abc_perception.frames.bags.types import COMPRESSED_IMAGE, IMAGE
from abc_perception.nodes.recorder.recording import DiskFullError, Recording, free_bag_path
from abc_perception.nodes.recorder.topics import topics_to_record
from abc_perception.nodes.support.matched_subscription import MatchedSubscription
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import Exit, run, steady_timer

STOPPED_EARLY = 1
"""The exit status when the disk is nearly full or fails."""
_NICENESS = 10
_DISCOVERY_PERIOD_S = 0.2
_FRAME_DEPTH, _MESSAGE_DEPTH = 10, 200


@dataclass(frozen=True)
class RecorderSettings:
    """The node's parameters."""

    folder: Annotated[str, 'Where the bag goes. Nothing there is overwritten'] = ''
    min_free_mb: Annotated[float, 'Recording stops when the disk has this little room'] = 500.0

    def __post_init__(self) -> None:
        if not self.min_free_mb >= 0:
            raise InputError(f'min_free_mb must be 0 or more, not {self.min_free_mb}')


class RecorderNode(Node):
    """Subscribes to each topic of the run as soon as it has a publisher."""

    def __init__(self, shutdown: Exit) -> None:
        super().__init__('recorder')
        fixed = RecorderSettings.__annotations__
        settings = Parameters(self, RecorderSettings(), fixed=fixed).current
        if not settings.folder:
            raise InputError('folder must name where the bag goes')
        path = free_bag_path(Path(settings.folder).expanduser().resolve())
        self._recording = Recording(path, min_free_mb=settings.min_free_mb)
        self._shutdown, self._lost = shutdown, 0
        self._inputs: dict[str, tuple[str, MatchedSubscription]] = {}
        self.get_logger().info(f'Recording to {path}')
        self._thread = shutdown.thread(self._write, ends_program=True)
        steady_timer(self, _DISCOVERY_PERIOD_S, self._subscribe)

    def close(self) -> None:
        """Write what is waiting, and the bag's index."""
        recording = self._recording
        recording.finish()
        self._thread.join()
        self.get_logger().info(f'Wrote {recording.written} messages to {recording.path}')
        if missing := recording.left_out + self._lost:
            self.get_logger().warning(
                f'{missing} messages are not in the bag: the disk or the processor was too slow'
            )

    def _write(self) -> None:
        try:
            self._recording.write()
        except (DiskFullError, OSError) as error:
            self.get_logger().error(f'Recording stopped: {error}. The car is not affected')
            self._shutdown.status = STOPPED_EARLY

    def _subscribe(self) -> None:
        for topic, type_name in topics_to_record(self).items():
            known_type, subscription = self._inputs.get(topic, ('', None))
            if subscription and known_type != type_name:
                subscription.close()
            if not subscription or known_type != type_name:
                subscription = self._subscription_to(topic, type_name)
                self._inputs[topic] = type_name, subscription
            subscription.refresh()

    def _subscription_to(self, topic: str, type_name: str) -> MatchedSubscription:
        module, _, name = type_name.replace('/', '.').rpartition('.')
        is_frame = type_name in (IMAGE, COMPRESSED_IMAGE)
        return MatchedSubscription(
            self,
            getattr(import_module(module), name),
            topic,
            partial(self._recording.add, topic, type_name),
            depth=_FRAME_DEPTH if is_frame else _MESSAGE_DEPTH,
            raw=True,
            latched=not is_frame,
            on_loss=self._count_lost,
        )

    def _count_lost(self, count: int) -> None:
        self._lost += count


def main() -> int:
    """Run the node."""
    os.nice(_NICENESS)  # Before ROS starts its threads, which inherit it.
    cv2.setNumThreads(1)
    return run(RecorderNode)


if __name__ == '__main__':
    raise SystemExit(main())
