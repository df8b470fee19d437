"""From a frame to one result for each level, computed only when it is asked for."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from abc_perception.arrays import Array, Box, Picture
from abc_perception.bundle import PROPOSER, Bundle, BundleError, Thresholds, stage_file
from abc_perception.errors import FrameError
from abc_perception.hierarchy import UNKNOWN
from abc_perception.options import Options
from abc_perception.results import LevelResult, Sign
from abc_perception.vision.blindness import check_has_features, check_searchable
from abc_perception.vision.boxes import distinct, share_inside
from abc_perception.vision.crops import cut_crops, resize_crop
from abc_perception.vision.distance import Lens
from abc_perception.vision.proposer import Candidate, log_odds, propose
from abc_perception.vision.runtime import Network
from abc_perception.vision.sightings import Sighting, sightings_of
from abc_perception.vision.tracking import Track, Tracker

MAX_CROPS = 128
"""It bounds the time to level 1. A frame with more likely signs is refused: any might be a stop."""
LEAST_IN_VIEW = 0.7
"""With more of it cut off by the frame's edge, clutter passes for a sign too easily."""
_SMALLEST_CANDIDATE = 9


class Pipeline:
    """Runs a bundle on the frames of one camera."""

    def __init__(
        self, bundle: Bundle, *, device: str = 'cpu', threads: int = 1, crops: bool = False
    ) -> None:
        """Load the networks. With `crops`, every frame is taken as the picture of one sign."""
        if not (crops or bundle.rejects_background):
            raise BundleError(
                'this model cannot tell signs from background, so it runs only on images that '
                'are already crops: set "crops"'
            )
        self.bundle, self.options = bundle, Options()
        self.level_count = len(bundle.hierarchy.levels)

        def load(name: str) -> Network:
            return Network(bundle.graph(name, device), device=device, threads=threads)

        self._proposer = None if crops else load(PROPOSER)
        self._stages = [load(stage_file(index)) for index in range(self.level_count)]
        self._tracker = Tracker()

    def warm_up(self) -> None:
        """Run the networks on a 640x480 frame, and on the largest and the smallest batch."""
        if self._proposer:
            propose(self._proposer, np.zeros((480, 640, 3), np.uint8), threshold=0.5, first_scale=2)
        size = self.bundle.preprocessing.crop_size
        for count in (MAX_CROPS, 1):
            features: Array = np.zeros((count, size, size, 3), np.uint8)
            for stage in self._stages:
                features = stage(features)[-1]

    def forget_tracks(self) -> None:
        """Start on another camera's frames."""
        self._tracker = Tracker()

    def process(
        self, frame: Picture, *, time: float | None = None, lens: Lens | None = None
    ) -> Iterator[LevelResult]:
        """Yield level 1, 2, ... Each stage runs only when its level is requested.

        Signs are tracked between frames that have a `time`, in seconds.

        Raises:
            FrameError: instead of level 1, if finding no sign in the frame would mean nothing,
                or if it has too many candidates.
        """
        if not self._proposer:
            yield from self._classify_crop(frame)
            return
        size, thresholds = (frame.shape[1], frame.shape[0]), self._thresholds()
        check_searchable(frame, needs_colour=self.bundle.needs_colour)
        candidates = self._candidates(self._proposer, frame, time)
        tracked = self._tracker.update(self._examine(frame, candidates, thresholds), time)
        if not tracked:
            check_has_features(frame)
        signs = [
            Sign(
                *self._label(track, sighting.probabilities, 0, thresholds, was_urgent=False),
                *self._place(sighting.box, track, size, lens),
            )
            for sighting, track in tracked
        ]
        yield LevelResult(1, self.level_count, tuple(signs), size)

        features = np.array([sighting.features for sighting, _ in tracked])
        for index in range(1, self.level_count):
            if signs:
                outputs = self._stages[index](features)
                rows, features = outputs[0].tolist(), outputs[-1]
                signs = [
                    Sign(
                        *self._label(track, row, index, thresholds, was_urgent=sign.urgent),
                        sign.box,
                        track.id,
                        sign.distance,
                    )
                    for sign, (_, track), row in zip(signs, tracked, rows, strict=True)
                ]
            yield LevelResult(index + 1, self.level_count, tuple(signs), size)

    def _thresholds(self) -> Thresholds:
        own, urgent = self.bundle.thresholds, self.options.threshold
        return replace(own, urgent=urgent) if urgent else own

    def _candidates(self, proposer: Network, frame: Picture, time: float | None) -> list[Candidate]:
        """Return what the proposer finds, and the places of tracked signs that it passed over."""
        height, width = frame.shape[:2]
        threshold = self.bundle.thresholds.proposal
        is_small = width * height <= self.bundle.preprocessing.full_size_up_to
        found = propose(proposer, frame, threshold=threshold, first_scale=1 if is_small else 2)
        if expected := self._tracker.expected_boxes(time):
            found = distinct([*found, *(Candidate(box, log_odds(threshold)) for box in expected)])
        found = [
            candidate for candidate in found if self._is_searched(candidate.box, width, height)
        ]
        if len(found) > MAX_CROPS and found[MAX_CROPS].log_odds > 0:
            raise FrameError(
                f'{len(found)} things in the frame look like signs, but the limit is {MAX_CROPS}; '
                'narrow search_region'
            )
        return found[:MAX_CROPS]

    def _is_searched(self, box: Box, width: int, height: int) -> bool:
        return (
            max(box[2] - box[0], box[3] - box[1]) >= _SMALLEST_CANDIDATE
            and share_inside(box, (0, 0, width, height)) >= LEAST_IN_VIEW
            and self.options.covers(box, (width, height))
        )

    def _examine(
        self, frame: Picture, candidates: list[Candidate], thresholds: Thresholds
    ) -> list[Sighting]:
        if not candidates:
            return []
        cut, boxes = self.bundle.preprocessing, [candidate.box for candidate in candidates]
        outputs = self._stages[0](
            cut_crops(frame, boxes, size=cut.crop_size, margin=cut.crop_margin)
        )
        return sightings_of(candidates, outputs, self.bundle.hierarchy.levels[0], thresholds)

    def _place(
        self, box: Box, track: Track, size: tuple[int, int], lens: Lens | None
    ) -> tuple[tuple[int, int, int, int], int, float]:
        """Return a sign's box in whole pixels, its track id and its distance."""
        x1, y1, x2, y2 = (
            min(max(round(value), 0), end) for value, end in zip(box, size * 2, strict=True)
        )
        sign_size = self.options.sign_size_m
        distance = lens.distance_to(box, size, sign_size) if lens and sign_size else math.nan
        return (x1, y1, x2, y2), track.id, distance

    def _label(
        self,
        track: Track,
        probabilities: list[float],
        index: int,
        thresholds: Thresholds,
        *,
        was_urgent: bool,
    ) -> tuple[str, int, float, bool]:
        """Return this level's best label if that is sure, or else the one that the sign last had.

        With neither, it is `unknown` and keeps its urgency. Its id, confidence and urgency follow.
        """
        level = self.bundle.hierarchy.levels[index]
        class_id = probabilities.index(max(probabilities))
        threshold = thresholds.urgent if index == 0 and level.urgent[class_id] else thresholds.label
        known = track.class_ids.get(index)
        if probabilities[class_id] >= threshold:
            track.class_ids[index] = class_id
        elif (
            known is not None
            and probabilities[known] >= thresholds.tracked
            and (level.urgent[known] or not was_urgent)  # A light may have turned red since.
        ):
            class_id = known
        else:
            return UNKNOWN, -1, probabilities[class_id], was_urgent
        return level.labels[class_id], class_id, probabilities[class_id], level.urgent[class_id]

    def _classify_crop(self, picture: Picture) -> Iterator[LevelResult]:
        """Take the picture for one sign, and give each level's best label, however unsure."""
        size = picture.shape[1], picture.shape[0]
        features = resize_crop(picture, self.bundle.preprocessing.crop_size)[None]
        for number, (stage, level) in enumerate(
            zip(self._stages, self.bundle.hierarchy.levels, strict=True), 1
        ):
            outputs = stage(features)
            odds, features = outputs[0][0, : len(level.labels)].astype(float) + 1e-30, outputs[-1]
            best = int(odds.argmax())
            sign = Sign(
                level.labels[best],
                best,
                float(odds[best] / odds.sum()),
                level.urgent[best],
                (0, 0, *size),
            )
            yield LevelResult(number, self.level_count, (sign,), size)
