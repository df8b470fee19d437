"""Decide which candidates are signs, from stage 1's answer and the proposer's together."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from abc_perception.arrays import Array, Box
from abc_perception.bundle import Thresholds
from abc_perception.hierarchy import Level
from abc_perception.vision.boxes import is_part_of, overlap, share_a_centre
from abc_perception.vision.proposer import Candidate, log_odds

_EDGE_ON = 0.22
"""A box narrower than this share of its height shows a sign's edge. Its square crop hides that."""
_TINY = 1e-30
_FIRST_LOOK = 0.25
"""How far the first crop counts beside the second, which is better cut."""
_SURE = 0.1
"""An urgent crop needs no second look if its doubt is under this share of what is allowed."""
_WELL_CUT = 0.55
"""A crop that overlaps its corrected box by less would mislead the later levels."""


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
    log_odds: float = 0
    """Those of its candidate."""
    faint: bool = False
    """Whether it is not clear, but may be a sign that is being tracked."""
    is_doubtful: bool = False
    """Whether a crop of its corrected box could change the answer."""
    evidence: float = 0
    """The log odds that it is a sign."""


def sightings_of(
    candidates: Sequence[Candidate],
    outputs: Mapping[str, Array],
    level: Level,
    thresholds: Thresholds,
    *,
    earlier: Sequence[Sighting] = (),
    urgent_limit: Callable[[Box], float] | None = None,
) -> list[Sighting]:
    """Read stage 1's outputs for the candidates' crops, and leave out what is plainly no sign.

    For a second look, the `earlier` sightings of the same things count too. The `urgent_limit`
    gives the most that a candidate's log odds count if its crop looks urgent.
    """
    rows = outputs['probabilities'].tolist()
    features = outputs.get('features', outputs['probabilities'])  # A last stage hands none on.
    offsets = outputs['offsets'].tolist() if 'offsets' in outputs else [None] * len(rows)
    least = min(thresholds.sign, thresholds.urgent, thresholds.tracked, thresholds.second_look)
    surest, found = log_odds(thresholds.surest_look), []
    for index, ((cropped, proposed), (*labels, background), offset) in enumerate(
        zip(candidates, rows, offsets, strict=True)
    ):
        urgent = level.urgent[labels.index(max(labels))]
        if urgent and urgent_limit:
            proposed = min(proposed, urgent_limit(cropped))
        # A sure classifier rescues a faint proposal, and a sure proposer a doubtful crop.
        total = sum(labels) + _TINY
        evidence = thresholds.crop_weight * math.log(total / (background + _TINY))
        evidence += thresholds.proposal_weight * min(proposed, surest)
        if earlier:
            evidence += _FIRST_LOOK * (earlier[index].evidence - evidence)
        is_sign = 1 / (1 + math.exp(-evidence))
        if is_sign < least:
            continue
        box = _refined(cropped, offset) if offset else cropped
        if box[2] - box[0] < _EDGE_ON * (box[3] - box[1]):
            continue
        # No later level can reject a crop, so one that looks urgent must be as sure as that needs.
        clear = is_sign >= (thresholds.urgent if urgent else thresholds.sign)
        faint = not clear and is_sign >= thresholds.tracked
        is_doubtful = is_sign > thresholds.second_look and (
            (urgent and 1 - is_sign > _SURE * (1 - thresholds.urgent))
            or overlap(box, cropped) < _WELL_CUT
        )
        shares = [label / total * is_sign for label in labels]
        found.append(
            Sighting(
                box, shares, urgent, clear, features[index], proposed, faint, is_doubtful, evidence
            )
        )
    return found


def each_sign_once(sightings: Sequence[Sighting], known: Sequence[Sighting] = ()) -> list[Sighting]:
    """Drop what is a second box or a part of another sign, and return the rest, surest first.

    The `known` signs are already reported. Nothing routine ever displaces something urgent.
    """
    found = [sighting for sighting in sightings if sighting.clear or sighting.faint]
    if len(found) + len(known) < 2:
        return found
    kept = list(known)
    for sighting in sorted(found, key=lambda s: (not s.clear, not s.urgent, -s.evidence)):
        if not any(share_a_centre(sighting.box, s.box) for s in _rivals(sighting, kept)):
            kept.append(sighting)
    return [
        sighting
        for sighting in kept[len(known) :]
        if not any(s.clear and is_part_of(sighting.box, s.box) for s in _rivals(sighting, kept))
    ]


def _rivals(sighting: Sighting, others: list[Sighting]) -> list[Sighting]:
    return [other for other in others if other.urgent] if sighting.urgent else others


def _refined(box: Box, offsets: Sequence[float]) -> Box:
    """Move a box by shares of its size, and scale its sides by the given logarithms."""
    width, height = box[2] - box[0], box[3] - box[1]
    right, down, wider, higher = (min(max(offset, -0.7), 0.7) for offset in offsets)
    x, y = box[0] + (0.5 + right) * width, box[1] + (0.5 + down) * height
    dx, dy = width * math.exp(wider) / 2, height * math.exp(higher) / 2
    return x - dx, y - dy, x + dx, y + dy
