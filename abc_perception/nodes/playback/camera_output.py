"""Publish a source's frames as a camera driver would."""

from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from abc_perception.errors import FrameError
from abc_perception.frames.sources import Frame
from abc_perception.nodes.support.image_messages import byte_array, image_message, jpeg_message
from abc_perception.vision.distance import camera_info_array
from abc_perception.wire.topics import camera_info_topic, is_compressed


class CameraOutput:
    """An image topic and its `camera_info`."""

    def __init__(self, node: Any, topic: str) -> None:
        self._node = node
        self._compressed = is_compressed(topic)
        self._type = CompressedImage if self._compressed else Image
        self.images = node.create_publisher(self._type, topic, 5)
        self._info = node.create_publisher(CameraInfo, camera_info_topic(topic), 5)

    @property
    def has_subscribers(self) -> bool:
        return bool(self.images.get_subscription_count() or self._info.get_subscription_count())

    def close(self) -> None:
        self._node.destroy_publisher(self.images)
        self._node.destroy_publisher(self._info)

    def message(self, frame: Frame) -> Any:
        """Return the frame's message, unchanged if it was recorded as this topic's type.

        An unreadable frame becomes an empty image, so that perception reports it.
        """
        recorded = frame.record.message if frame.record else None
        if recorded and frame.is_compressed == self._compressed:
            names = self._type.get_fields_and_field_types().keys() - {'header', 'data'}
            values = {name: getattr(recorded, name) for name in names}
            return self._type(data=byte_array(recorded.data), **values)
        try:
            return (jpeg_message if self._compressed else image_message)(
                frame.picture(), self._type().header
            )
        except FrameError as error:
            self._node.get_logger().error(f'{frame.name}: {error}', throttle_duration_sec=5)
            return self._type()

    def publish(self, message: Any, frame: Frame, header: Any) -> None:
        """Publish the frame's message and its calibration under this header."""
        if info := frame.camera_info:
            copy = CameraInfo(header=header, width=info.width, height=info.height)
            copy.distortion_model, copy.binning_x, copy.binning_y = (
                info.distortion_model,
                info.binning_x,
                info.binning_y,
            )
            for name in 'dkrp':
                setattr(copy, name, camera_info_array(info, name))
            for name in copy.roi.get_fields_and_field_types():
                setattr(copy.roi, name, getattr(info.roi, name))
            self._info.publish(copy)
        message.header = header
        self.images.publish(message)
