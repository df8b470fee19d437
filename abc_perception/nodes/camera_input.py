"""The node's subscriptions to a camera."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from abc_perception.distance import Lens
from abc_perception.nodes.matched_subscription import MatchedSubscription
from abc_perception.topics import DEBUG_TOPIC, camera_info_topic, is_compressed


class CameraInput:
    """Frames, raw or compressed as the topic's name says, and the calibration beside them."""

    def __init__(self, node: Any, topic: str, on_frame: Callable[[Any], None]) -> None:
        """Subscribe."""
        self._node, self.given_topic = node, topic
        self.lens: Lens | None = None
        resolved = node.resolve_topic_name(topic)
        kind = CompressedImage if is_compressed(resolved) else Image
        self._frames = MatchedSubscription(node, kind, topic, on_frame)
        self._info = MatchedSubscription(
            node, CameraInfo, camera_info_topic(resolved), self._on_info, latched=True
        )

    def refresh(self) -> None:
        """Follow the camera's quality of service."""
        self._frames.refresh()
        self._info.refresh()

    def explain_silence(self) -> str:
        """Name the topic, and the image topics that do have a publisher."""
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if {'sensor_msgs/msg/Image', 'sensor_msgs/msg/CompressedImage'}.intersection(types)
            and self._node.count_publishers(name)
            and not name.endswith(DEBUG_TOPIC)
        ]
        found = ', '.join(others) or 'none'
        return f'no frames on {self._frames.topic}. Image topics with a publisher: {found}'

    def close(self) -> None:
        """Unsubscribe."""
        self._frames.close()
        self._info.close()

    def _on_info(self, info: Any) -> None:
        self.lens = Lens.from_camera_info(info)
