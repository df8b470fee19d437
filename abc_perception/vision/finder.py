"""Find the signs in a frame: propose places, crop them, and have stage 1 judge the crops."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from abc_perception.arrays import Box, Picture
from abc_perception.bundle import PROPOSER, QUICK_LOOK, Bundle, Thresholds
from abc_perception.errors import FrameError
from abc_perception.options import Options
from abc_perception.vision.boxes import coincide, distinct, overlap, share_a_centre, share_inside
from abc_perception.vision.crops import cut_crops
from abc_perception.vision.proposer import Candidate, Pyramid, log_odds, propose, pyramid
from abc_perception.vision.runtime import Network
from abc_perception.vision.sightings import Sighting, each_sign_once, sightings_of
from abc_perception.vision.tracking import MAX_GROWTH

MAX_CROPS = 128
"""It bounds the time of a look. Level 1 refuses a frame with more likely signs: any might be a
stop."""
LEAST_IN_VIEW = 0.7
"""With more of it cut off by the frame's edge, clutter passes for a sign too easily."""
_SMALLEST_CANDIDATE = 7
_QUICK_LOOK_SEES = 8
"""It finds signs reliably from this many pixels of its shrunken frame."""
_LARGE_FRAME = 1_200_000
"""The quick look shrinks a frame of more pixels to a quarter, and so starts at 24-pixel signs."""


class Search(NamedTuple):
    """One frame, and the settings that it is searched with."""

    frame: Picture
    scales: Pyramid
    """The shrunken frames of the first look."""
    options: Options
    thresholds: Thresholds
    suspects: list[Sighting]
    """What the first look found urgent, however faintly."""

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.shape[1], self.frame.shape[0]

    @property
    def overview(self) -> Picture | None:
        """The frame, shrunk until its noise is gone."""
        scale, picture = self.scales[-1]
        return picture if scale >= 4 else None

    def covers(self, box: Box) -> bool:
        """Whether a sign could be reported there."""
        size = self.size
        return (
            max(box[2] - box[0], box[3] - box[1]) >= _SMALLEST_CANDIDATE
            and share_inside(box, (0, 0, *size)) >= LEAST_IN_VIEW
            and self.options.covers(box, size)
        )

    def quick_verdict(self, box: Box) -> float:
        """Return the most that a late urgent candidate counts, in log odds.

        The quick look's silence speaks against it, unless level 1 suspected it too.
        """
        if max(box[2] - box[0], box[3] - box[1]) < _QUICK_LOOK_SEES * self.scales[0][0]:
            return math.inf
        own = (suspect.log_odds for suspect in self.suspects if coincide(box, suspect.box))
        return max(own, default=log_odds(self.thresholds.quick))


class Finder:
    """A bundle's looks at a frame: a quick one for urgent signs, and a thorough one for all."""

    def __init__(self, bundle: Bundle, load: Callable[[str], Network], stage1: Network) -> None:
        self._cut, self._level = bundle.preprocessing, bundle.hierarchy.levels[0]
        self._stage1, self._proposer = stage1, load(PROPOSER)
        self._quick = load(QUICK_LOOK) if bundle.looks_twice else None

    def warm_up(self) -> None:
        """Run both networks on a 640x480 frame."""
        scales = pyramid(np.zeros((480, 640, 3), np.uint8), 2)
        for network in filter(None, (self._proposer, self._quick)):
            propose(network, scales, 0.5)

    def begin(self, frame: Picture, options: Options, thresholds: Thresholds) -> Search:
        """Shrink a frame for the first look."""
        scale = 4 if self._quick and frame.size > 3 * _LARGE_FRAME else self._first_scale(frame)
        return Search(frame, pyramid(frame, scale), options, thresholds, [])

    def first_look(self, search: Search, expected: Sequence[Candidate] = ()) -> list[Sighting]:
        """Return level 1's signs: the quick look's if there is one, and those that are tracked."""
        if self._quick:
            found = propose(self._quick, search.scales, search.thresholds.quick)
        else:
            found = self._propose_all(search)
        if expected:
            found = distinct([*(_steadied(candidate, expected) for candidate in found), *expected])
        if not (found := [candidate for candidate in found if search.covers(candidate.box)]):
            return []
        if len(found) > MAX_CROPS and found[MAX_CROPS].log_odds > 0:
            raise FrameError(
                f'{len(found)} things in the frame look like signs, but the limit is {MAX_CROPS}; '
                'narrow search_region'
            )
        sightings = self._examine(search, found)
        if self._quick:  # It boxes routine signs only by mistake, and so badly.
            sightings = [
                sighting
                for sighting in sightings
                if sighting.urgent or any(overlap(sighting.box, box) for box, _ in expected)
            ]
        search.suspects.extend(s for s in sightings if s.urgent and (s.clear or s.faint))
        return each_sign_once(sightings)

    def thorough_look(
        self, search: Search, known: Sequence[Sighting], expected: Sequence[Candidate]
    ) -> list[Sighting]:
        """Return the signs that the first look left out."""
        found = [
            candidate
            for candidate in distinct([*self._propose_all(search), *expected])
            if search.covers(candidate.box)
            and not any(coincide(candidate.box, sighting.box) for sighting in known)
        ]
        return each_sign_once(self._examine(search, found, search.quick_verdict), known)

    def _first_scale(self, frame: Picture) -> int:
        return 1 if frame.size <= 3 * self._cut.full_size_up_to else 2

    def _propose_all(self, search: Search) -> list[Candidate]:
        scale = self._first_scale(search.frame)
        scales = search.scales if search.scales[0][0] == scale else pyramid(search.frame, scale)
        return propose(self._proposer, scales, search.thresholds.proposal)

    def _examine(
        self,
        search: Search,
        candidates: Sequence[Candidate],
        urgent_limit: Callable[[Box], float] | None = None,
    ) -> list[Sighting]:
        """Judge each crop, and a doubtful one again in the box that stage 1 has corrected."""

        def judge(places: Sequence[Candidate], earlier: Sequence[Sighting]) -> list[Sighting]:
            if not places:
                return []
            boxes, cut = [place.box for place in places], self._cut
            crops = cut_crops(search.frame, boxes, size=cut.crop_size, margin=cut.crop_margin)
            outputs = dict(zip(self._stage1.outputs, self._stage1(crops), strict=True))
            return sightings_of(
                places,
                outputs,
                self._level,
                search.thresholds,
                earlier=earlier,
                urgent_limit=urgent_limit,
            )

        settled: list[Sighting] = []
        again: list[Sighting] = []
        for sighting in judge(candidates[:MAX_CROPS], ()):
            is_open = sighting.is_doubtful and search.covers(sighting.box)
            (again if is_open else settled).append(sighting)
        return settled + judge([Candidate(s.box, s.log_odds) for s in again], again)


def _steadied(candidate: Candidate, expected: Sequence[Candidate]) -> Candidate:
    """Move a candidate halfway to its tracked sign's box, which stage 1 has corrected before."""
    for box, _ in expected:
        growth = (candidate.box[3] - candidate.box[1]) / (box[3] - box[1])
        if 1 / MAX_GROWTH < growth < MAX_GROWTH and share_a_centre(candidate.box, box):
            x1, y1, x2, y2 = ((a + b) / 2 for a, b in zip(candidate.box, box, strict=True))
            return Candidate((x1, y1, x2, y2), candidate.log_odds)
    return candidate
