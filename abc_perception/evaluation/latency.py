"""Summarise times."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def percentiles(milliseconds: Sequence[float]) -> dict[str, Any] | None:
    """Return the count, p50, p95, p99 and max, or None with no samples."""
    if not len(milliseconds):
        return None
    values = np.percentile(milliseconds, [50, 95, 99, 100]).round(3).tolist()
    return {
        'count': len(milliseconds),
        **dict(zip(('p50', 'p95', 'p99', 'max'), values, strict=True)),
    }


def curve(milliseconds: Sequence[float]) -> list[float]:
    """Return the 0th to the 100th percentile, for plotting."""
    return (
        list(np.percentile(milliseconds, range(101)).round(3).tolist()) if len(milliseconds) else []
    )
