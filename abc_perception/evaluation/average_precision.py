"""Average precision at IoU 0.5 over the three categories of the GTSDB competition."""

from array import array
from collections.abc import Sequence

import numpy as np

from abc_perception.arrays import Box
from abc_perception.results import Sign
from abc_perception.vision.boxes import iou

CATEGORIES = {
    'prohibitory': {0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 15, 16},
    'danger': {11, *range(18, 32)},
    'mandatory': set(range(33, 41)),
}
_FAMILIES = {'speed_limit': 'prohibitory', **{name: name for name in CATEGORIES}}


class AveragePrecision:
    """Scores what is published under the working thresholds, not every faint candidate."""

    def __init__(self) -> None:
        """Start with no frames."""
        self._totals = dict.fromkeys(CATEGORIES, 0)
        self._scores = {name: array('f') for name in CATEGORIES}
        self._hits = {name: array('b') for name in CATEGORIES}

    def add(self, views: Sequence[Sequence[Sign]], truth: Sequence[tuple[int, Box]]) -> None:
        """Take a frame: each predicted sign at every level, and the true ids and boxes."""
        for name, ids in CATEGORIES.items():
            boxes = np.array([box for class_id, box in truth if class_id in ids]).reshape(-1, 4)
            self._totals[name] += len(boxes)
            own = [
                (view[0].confidence * view[1].confidence, view[0].box)
                for view in views
                if _category(view) == name
            ]
            for score, box in sorted(own, reverse=True):
                overlaps = iou(np.array([box]), boxes)[0]
                hit = bool(len(boxes) and overlaps.max() >= 0.5)
                if hit:
                    boxes = np.delete(boxes, overlaps.argmax(), axis=0)
                self._scores[name].append(score)
                self._hits[name].append(hit)

    def summary(self) -> dict[str, float] | None:
        """Return each category's area under its interpolated precision curve, and their mean."""
        if not all(self._totals.values()):
            return None
        areas = {}
        for name, total in self._totals.items():
            hits = np.array(self._hits[name])[np.argsort(self._scores[name], kind='stable')[::-1]]
            precision = hits.cumsum() / np.arange(1, len(hits) + 1)
            envelope = np.maximum.accumulate(precision[::-1])[::-1]
            areas[name] = float((envelope * hits).sum() / total)
        return {'mean': sum(areas.values()) / len(areas), **areas}


def _category(view: Sequence[Sign]) -> str | None:
    """Go by the fine class, and where that is unknown by the family."""
    if view[-1].class_id < 0:
        return _FAMILIES.get(view[1].label)
    return next((name for name, ids in CATEGORIES.items() if view[-1].class_id in ids), None)
