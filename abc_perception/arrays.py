"""Names for the arrays that pass between modules."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

Picture: TypeAlias = NDArray[Any]
"""Height x width x 3, uint8, in OpenCV's BGR order."""

Box: TypeAlias = Sequence[float]
"""x1, y1, x2, y2 in pixels. x2 and y2 lie just outside the box."""

Boxes: TypeAlias = NDArray[Any]
"""N x 4, a Box in each row."""
