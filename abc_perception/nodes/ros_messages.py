"""Build rclpy messages."""

from array import array
from types import SimpleNamespace
from typing import Any

import cv2
from abc_msgs.msg import HierarchicalPrediction, SignPrediction
from builtin_interfaces.msg import Duration, Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from sensor_msgs.msg import CompressedImage, Image, RegionOfInterest
from std_msgs.msg import Header

from abc_perception.arrays import Picture
from abc_perception.health import Report
from abc_perception.stamps import NANOSECONDS

PREDICTION_TYPES = SimpleNamespace(
    HierarchicalPrediction=HierarchicalPrediction,
    SignPrediction=SignPrediction,
    RegionOfInterest=RegionOfInterest,
    Duration=Duration,
)
"""The classes that `abc_perception.messages` needs."""


def header_at(nanoseconds: int, frame_id: str = '') -> Any:
    """Return a header with this stamp."""
    sec, nanosec = divmod(nanoseconds, NANOSECONDS)
    return Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=frame_id)


def header_now(node: Any, frame_id: str = '') -> Any:
    """Return a header stamped by the node's clock."""
    return header_at(node.get_clock().now().nanoseconds, frame_id)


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


def jpeg_message(picture: Picture, header: Any) -> Any:
    """Return a CompressedImage."""
    data = cv2.imencode('.jpg', picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    return CompressedImage(
        header=header, format='bgr8; jpeg compressed bgr8', data=byte_array(data)
    )


def diagnostics_message(node: Any, report: Report) -> Any:
    """Return the node's report for /diagnostics."""
    status = DiagnosticStatus(
        level=bytes([report.severity]),
        name=f'{node.get_namespace().rstrip("/")}/{node.get_name()}'.lstrip('/'),
        hardware_id='abc_perception',
        message=report.message,
        values=[KeyValue(key=key, value=value) for key, value in report.values.items()],
    )
    return DiagnosticArray(header=header_now(node), status=[status])
