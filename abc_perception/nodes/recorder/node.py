"""The `recorder` node: it writes one bag of the run, from a process of low priority."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import cv2
from rclpy.node import Node

from abc_perception.errors import InputError
from abc_perception.nodes.recorder.inputs import Inputs
from abc_perception.nodes.recorder.recording import DiskFullError, Recording, free_bag_path
from abc_perception.nodes.support.parameters import Parameters
from abc_perception.nodes.support.process import Exit, run, steady_timer

STOPPED_EARLY = 1
"""The exit status when the disk is nearly full or fails."""
_NICENESS = 10
_DISCOVERY_PERIOD_S, _TAKE_PERIOD_S = 0.4, 0.05


@dataclass(frozen=True)
class RecorderSettings:
    """The node's parameters."""

    folder: Annotated[str, 'Where the bag goes. Nothing there is overwritten'] = ''
    min_free_mb: Annotated[float, 'Recording stops when the disk has this little room'] = 500.0

    def __post_init__(self) -> None:
        if not self.min_free_mb >= 0:
            raise InputError(f'min_free_mb must be 0 or more, not {self.min_free_mb}')


class RecorderNode(Node):
    """This thread takes messages from ROS, and a second one writes them."""

    def __init__(self, shutdown: Exit) -> None:
        super().__init__('recorder')
        fixed = RecorderSettings.__annotations__
        settings = Parameters(self, RecorderSettings(), fixed=fixed).current
        if not settings.folder:
            raise InputError('folder must name where the bag goes')
        path = free_bag_path(Path(settings.folder).expanduser().resolve())
        self._recording = Recording(path, min_free_mb=settings.min_free_mb)
        self._shutdown, self._inputs = shutdown, Inputs(self)
        self.get_logger().info(f'Recording to {path}')
        self._thread = shutdown.thread(self._write, ends_program=True)
        steady_timer(self, _DISCOVERY_PERIOD_S, self._inputs.refresh)
        steady_timer(self, _TAKE_PERIOD_S, self._take)

    def close(self) -> None:
        """Write what is waiting, and the bag's index."""
        recording = self._recording
        self._take()
        self._inputs.close()
        recording.finish()
        self._thread.join()
        self.get_logger().info(f'Wrote {recording.written} messages to {recording.path}')
        if topics := sorted({*recording.left_out, *self._inputs.overflowed}):
            self.get_logger().warning(
                f'The bag lacks messages of {", ".join(topics)}: the disk or the processor was '
                'too slow'
            )

    def _write(self) -> None:
        try:
            self._recording.write()
        except (DiskFullError, OSError) as error:
            self.get_logger().error(f'Recording stopped: {error}. The car is not affected')
            self._shutdown.status = STOPPED_EARLY

    def _take(self) -> None:
        for message in self._inputs.take():
            self._recording.add(message)


def main() -> int:
    """Run the node."""
    os.nice(_NICENESS)  # Before ROS starts its threads, which inherit it.
    cv2.setNumThreads(1)
    return run(RecorderNode)


if __name__ == '__main__':
    raise SystemExit(main())
