"""What the perception node publishes about frames."""

import math
import time
from collections.abc import Sequence
from typing import Any

from abc_msgs.msg import HierarchicalPrediction
from sensor_msgs.msg import Image

from abc_perception.annotation import annotate
from abc_perception.arrays import Picture
from abc_perception.messages import to_message
from abc_perception.nodes.ros_messages import PREDICTION_TYPES, image_message
from abc_perception.results import LevelResult, Sign
from abc_perception.topics import DEBUG_TOPIC, level_topic

try:
    from vision_msgs import msg as vision
except ImportError:
    vision = None

_DEBUG_WIDTH = 640
_DEBUG_PERIOD_WHEN_BUSY = 1.0


class Outputs:
    """The levels, and the extras that are made only while someone subscribes to them."""

    def __init__(self, node: Any, level_count: int) -> None:
        """Create the publishers."""
        self._levels = [
            node.create_publisher(HierarchicalPrediction, level_topic(level), 5)
            for level in range(1, level_count + 1)
        ]
        self._debug = node.create_publisher(Image, DEBUG_TOPIC, 1)
        self._detections = vision and node.create_publisher(
            vision.Detection2DArray, 'abc/detections', 5
        )
        self._drawn_at = -math.inf

    def level(self, result: LevelResult, header: Any, frame_seq: int, seconds: float) -> None:
        """Publish one level."""
        message = to_message(PREDICTION_TYPES, result, header, frame_seq, seconds)
        self._levels[result.level - 1].publish(message)

    def extras(
        self, picture: Picture, levels: Sequence[LevelResult], header: Any, *, busy: bool
    ) -> None:
        """Publish detections and the debug image. While `busy`, drawing is mostly left out."""
        if self._detections and self._detections.get_subscription_count():
            found = [_detection(sign, header) for sign in levels[-1].signs]
            self._detections.publish(vision.Detection2DArray(header=header, detections=found))
        due = not busy or time.monotonic() - self._drawn_at > _DEBUG_PERIOD_WHEN_BUSY
        if due and self._debug.get_subscription_count():
            self._debug.publish(
                image_message(annotate(picture, levels, max_width=_DEBUG_WIDTH), header)
            )
            self._drawn_at = time.monotonic()


def _detection(sign: Sign, header: Any) -> Any:
    detection = vision.Detection2D(header=header, id=str(sign.track_id))
    detection.bbox.center.position.x = (sign.box[0] + sign.box[2]) / 2
    detection.bbox.center.position.y = (sign.box[1] + sign.box[3]) / 2
    detection.bbox.size_x, detection.bbox.size_y = float(sign.width), float(sign.height)
    hypothesis = vision.ObjectHypothesis(class_id=sign.label, score=sign.confidence)
    detection.results = [vision.ObjectHypothesisWithPose(hypothesis=hypothesis)]
    return detection
