"""Estimate a sign's distance from its size in a calibrated camera's frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lens:
    """Focal lengths as shares of the frame's width and height, so they hold at any resolution."""

    x: float
    y: float

    @classmethod
    def from_camera_info(cls, info: Any) -> Lens | None:
        """Read a `sensor_msgs` CameraInfo. An uncalibrated one, all zeros, gives None."""
        matrix = info.k if hasattr(info, 'k') else info.K  # ROS 1 spells it in capitals.
        width, height = info.roi.width or info.width, info.roi.height or info.height
        if not (0 < matrix[0] < math.inf and 0 < matrix[4] < math.inf and width and height):
            return None
        return cls(float(matrix[0]) / width, float(matrix[4]) / height)

    def distance(self, width: float, height: float, sign_size: float) -> float:
        """Return the depth of a sign that spans these shares of the frame, in `sign_size`'s unit.

        The longer side counts, because a sign seen at an angle is only narrower.
        """
        return sign_size / max(width / self.x, height / self.y)
