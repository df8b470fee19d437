"""Decide what became of each labelled sign in a frame, and which urgent answers were false."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abc_perception.arrays import Box
from abc_perception.evaluation.track.sets import BLANK, IGNORE, RED_LAMP, Mark
from abc_perception.hierarchy import UNKNOWN
from abc_perception.results import LevelResult, Sign
from abc_perception.vision.boxes import has_centre_in, iou

URGENT_SIGNS = frozenset({'stop', 'yield', 'no_entry', 'no_vehicles'})
URGENT = URGENT_SIGNS | {'red_light', 'yellow_light'}
"""It is fixed here, so that a model gains nothing by lacking a label."""
_MAY_BE_URGENT = URGENT | {IGNORE, RED_LAMP}


@dataclass(frozen=True)
class Outcome:
    """A labelled box, and the model's answer to it."""

    label: str
    box: Box
    width: float
    """In the original frame, whatever a condition did to it."""
    answers: tuple[Sign, ...]
    """The matching sign at each level. It is empty if nothing was found there."""

    @property
    def found(self) -> bool:
        return bool(self.answers)

    @property
    def urgent(self) -> bool:
        """Whether level 1 called it urgent."""
        return self.found and self.answers[0].urgent

    @property
    def name(self) -> str:
        """The last level's label, or '' if nothing was found."""
        return self.answers[-1].label if self.found else ''

    @property
    def right(self) -> bool:
        """Whether it was named, or was left unnamed and not urgent where it has no name."""
        if self.label == BLANK:
            return not self.found
        if self.label in (UNKNOWN, RED_LAMP):
            return self.name in ('', UNKNOWN) and not self.urgent
        return self.name == self.label

    @property
    def overlap(self) -> float:
        """The intersection over union of the true box and the found one."""
        return float(iou(np.array([self.box]), np.array([self.answers[0].box]))[0, 0])


def match(mark: Mark, width: float, levels: Sequence[LevelResult]) -> Outcome:
    """Take the best of the answers whose centre lies in the mark's box."""
    inside = [
        Outcome(mark.label, mark.box, width, answers)
        for answers in zip(*(level.signs for level in levels), strict=True)
        if has_centre_in(answers[0].box, mark.box)
    ]
    return max(
        inside,
        key=lambda outcome: (outcome.urgent == (mark.label in URGENT), outcome.right),
        default=Outcome(mark.label, mark.box, width, ()),
    )


def false_urgents(marks: Sequence[Mark], levels: Sequence[LevelResult]) -> list[tuple[Sign, str]]:
    """List level 1's urgent signs that lie on nothing urgent or ignored, with their last labels."""
    excused = [mark.box for mark in marks if mark.label in _MAY_BE_URGENT]
    return [
        (first, last.label)
        for first, last in zip(levels[0].signs, levels[-1].signs, strict=True)
        if first.urgent and not any(has_centre_in(first.box, box) for box in excused)
    ]
