"""Build rclpy messages from pictures."""

from array import array
from typing import Any

import cv2
from sensor_msgs.msg import CompressedImage, Image

from abc_perception.arrays import Picture

# Every node that handles pictures imports this module. At their size, OpenCV's pool adds jitter.
cv2.setNumThreads(1)


def byte_array(data: Any) -> 'array[int]':
    """Wrap a buffer for a `data` field. rclpy would check any other type byte by byte."""
    return array('B', bytes(data))


def image_message(picture: Picture, header: Any) -> Any:
    """Return a bgr8 Image."""
    height, width = picture.shape[:2]
    data = byte_array(picture.tobytes())
    return Image(
        header=header, height=height, width=width, encoding='bgr8', step=3 * width, data=data
    )


def jpeg_message(picture: Picture, header: Any, *, quality: int = 90) -> Any:
    """Return a CompressedImage."""
    data = cv2.imencode('.jpg', picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return CompressedImage(
        header=header, format='bgr8; jpeg compressed bgr8', data=byte_array(data)
    )
