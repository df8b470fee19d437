"""Decide which candidates are signs, from stage 1's answer and the proposer's together."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from abc_perception.arrays import Array, Box
from abc_perception.bundle import Thresholds
from abc_perception.hierarchy import Level
from abc_perception.vision.boxes import coincide, distinct, has_centre_in, is_part_of
from abc_perception.vision.proposer import Candidate

_EDGE_ON = 0.22
"""A box narrower than this share of its height shows a sign's edge. Its square crop hides that."""


class Sighting(NamedTuple):
    """Something in one frame that may be a sign."""

    box: Box
    probabilities: list[float]
    """One for each label of level 1. What they leave over is the background's."""
    urgent: bool
    """Whether the likeliest label is urgent."""
    clear: bool
    """Whether it is a sign by this frame alone. A faint one needs a track to count."""
    features: Array


def sightings_of(
    candidates: Sequence[Candidate], outputs: Sequence[Array], level: Level, thresholds: Thresholds
) -> list[Sighting]:
    """Read stage 1's outputs for the candidates' crops, and return each sign once, surest first."""
    rows, features = outputs[0].tolist(), outputs[-1]
    offsets = outputs[1].tolist() if outputs[1:] and outputs[1].ndim == 2 else [None] * len(rows)
    found = []
    for candidate, row, offset, own_features in zip(
        candidates, rows, offsets, features, strict=True
    ):
        *labels, background = row
        # A sure classifier rescues a faint proposal, and a sure proposer a doubtful crop.
        total = sum(labels) + background * math.exp(
            -thresholds.proposal_weight * candidate.log_odds
        )
        is_sign, urgent = sum(labels) / total, level.urgent[labels.index(max(labels))]
        # No later level can reject a crop, so one that looks urgent must be as sure as that needs.
        clear = is_sign >= (thresholds.urgent if urgent else thresholds.sign)
        if clear or is_sign >= thresholds.tracked:
            box = _refined(candidate.box, offset) if offset else candidate.box
            if box[2] - box[0] >= _EDGE_ON * (box[3] - box[1]):
                found.append(
                    Sighting(box, [p / total for p in labels], urgent, clear, own_features)
                )
    if len(found) < 2:
        return found
    found = distinct(
        sorted(found, key=lambda sighting: (not sighting.clear, -sum(sighting.probabilities))),
        _share_a_centre,
    )
    wholes = [sighting.box for sighting in found if sighting.clear]
    return [s for s in found if not any(is_part_of(s.box, whole) for whole in wholes)]


def _share_a_centre(box: Box, other: Box) -> bool:
    """Two signs never stand so close, but one sign's boxes may overlap too little to coincide."""
    return coincide(box, other) or (has_centre_in(box, other) and has_centre_in(other, box))


def _refined(box: Box, offsets: Sequence[float]) -> Box:
    """Move a box by shares of its size, and scale its sides by the given logarithms."""
    width, height = box[2] - box[0], box[3] - box[1]
    right, down, wider, higher = (min(max(offset, -0.7), 0.7) for offset in offsets)
    x, y = box[0] + (0.5 + right) * width, box[1] + (0.5 + down) * height
    dx, dy = width * math.exp(wider) / 2, height * math.exp(higher) / 2
    return x - dx, y - dy, x + dx, y + dy
