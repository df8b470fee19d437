"""The least a perception node could do: answer each frame with its header. It is a baseline."""

from typing import Any

from abc_msgs.msg import HierarchicalPrediction
from rclpy.node import Node
from sensor_msgs.msg import Image

from abc_perception.nodes.support.process import run


class Echo(Node):
    """From `echo/image` to `echo/header`."""

    def __init__(self) -> None:
        """Connect."""
        super().__init__('echo')
        self._output = self.create_publisher(HierarchicalPrediction, 'echo/header', 5)
        self.create_subscription(Image, 'echo/image', self._on_frame, 1)

    def close(self) -> None:
        """Nothing is left to do."""

    def _on_frame(self, image: Any) -> None:
        self._output.publish(HierarchicalPrediction(header=image.header))


if __name__ == '__main__':
    raise SystemExit(run(lambda _: Echo()))
