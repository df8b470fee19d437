"""The node's subscriptions to a camera."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from abc_perception.nodes.support.matched_subscription import MatchedSubscription
from abc_perception.vision.distance import Lens
from abc_perception.wire.topics import DEBUG_TOPIC, camera_info_topic, is_compressed
from abc_perception.wire.transport import LOSS_REMEDY


class CameraInput:
    """Frames, raw or compressed as the topic's name says, and the calibration beside them."""

    def __init__(
        self, node: Any, topic: str, on_frame: Callable[[Any], None], on_loss: Callable[[int], None]
    ) -> None:
        """Subscribe. `on_loss` is told how many frames were sent but never arrived."""
        self._node, self.given_topic = node, topic
        self._on_frame, self._on_loss, self._is_losing = on_frame, on_loss, False
        self.lens: Lens | None = None
        resolved = node.resolve_topic_name(topic)
        kind = CompressedImage if is_compressed(resolved) else Image
        self._frames = MatchedSubscription(node, kind, topic, self._arrived, on_loss=self._lost)
        self._info = MatchedSubscription(
            node, CameraInfo, camera_info_topic(resolved), self._on_info, latched=True
        )

    @property
    def is_reliable(self) -> bool:
        """Whether the frames' subscription is."""
        return self._frames.is_reliable

    def refresh(self) -> None:
        """Follow the camera's quality of service."""
        self._frames.refresh()
        self._info.refresh()

    def explain_silence(self) -> str:
        """Name the topic, and the image topics that do have a publisher."""
        if self._is_losing and self._node.count_publishers(self._frames.topic):
            return f'the frames on {self._frames.topic} are lost on their way here: {LOSS_REMEDY}'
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

    def _arrived(self, frame: Any) -> None:
        self._is_losing = False
        self._on_frame(frame)

    def _lost(self, count: int) -> None:
        self._is_losing = True
        self._on_loss(count)

    def _on_info(self, info: Any) -> None:
        self.lens = Lens.from_camera_info(info)
