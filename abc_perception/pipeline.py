"""From a frame to one result for each level, computed only when it is asked for."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from abc_perception.arrays import Array, Box, Picture
from abc_perception.bundle import MONO, Bundle, BundleError, Thresholds, stage_file
from abc_perception.errors import FrameError
from abc_perception.hierarchy import UNKNOWN
from abc_perception.options import Options
from abc_perception.results import LevelResult, Sign
from abc_perception.vision.blindness import check_colour, check_has_features, check_size, is_grey
from abc_perception.vision.boxes import coincide
from abc_perception.vision.closer_look import MAX_CLOSER_LOOKS, look_closer
from abc_perception.vision.crops import resize_crop
from abc_perception.vision.distance import Lens
from abc_perception.vision.finder import MAX_CROPS, Finder, Search
from abc_perception.vision.proposer import log_odds
from abc_perception.vision.runtime import Network
from abc_perception.vision.sightings import Sighting
from abc_perception.vision.tracking import Track, Tracked, Tracker

_LOOKED_FOR_S = 0.2
"""For this long, the thorough look crops the place of a sign that has gone missing."""


class Pipeline:
    """Runs a bundle on the frames of one camera."""

    def __init__(
        self,
        bundle: Bundle,
        *,
        device: str = 'cpu',
        threads: int = 1,
        crops: bool = False,
        has_lights: bool = True,
    ) -> None:
        """Load the networks. With `crops`, every frame is taken as the picture of one sign.

        If the track `has_lights`, a model that needs colour refuses grey frames. If not, the
        shipped mono model answers those.
        """
        if not (crops or bundle.rejects_background):
            raise BundleError(
                'this model cannot tell signs from background, so it runs only on images that '
                'are already crops: set "crops"'
            )
        self.bundle, self.options = bundle, Options()
        self.level_count = len(bundle.hierarchy.levels)
        self.looks_twice = bundle.looks_twice and not crops
        """Whether level 2 may hold signs that level 1 lacks."""

        def load(name: str) -> Network:
            return Network(bundle.graph(name, device), device=device, threads=threads)

        self._stages = [load(stage_file(index)) for index in range(self.level_count)]
        self._finder = None if crops else Finder(bundle, load, self._stages[0])
        self._tracker, self._mono = Tracker(), None
        if bundle.needs_colour and not (has_lights or crops):
            self._mono = Pipeline(Bundle.load(MONO), device=device, threads=threads)
            if self._mono.bundle.hierarchy.levels != bundle.hierarchy.levels:
                raise BundleError(
                    "the mono model lacks this model's classes, and so can't answer grey frames in "
                    'its place: leave has_lights on, or use the shipped model'
                )

    def warm_up(self) -> None:
        """Run the networks on a 640x480 frame, and on the largest and the smallest batch."""
        if self._finder:
            self._finder.warm_up()
        if self._mono:
            self._mono.warm_up()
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
        """Yield level 1, 2, ... Each level's work is done only when it is requested.

        Level 2 keeps level 1's signs in order, and adds those that only the thorough look finds.
        Signs are tracked between frames that have a `time`, in seconds.

        Raises:
            FrameError: instead of level 1, if finding no sign in the frame would mean nothing,
                or if it has too many candidates.
        """
        if not self._finder:
            yield from self._classify_crop(frame)
            return
        check_size(frame)
        search = self._finder.begin(frame, self.options, self._thresholds())
        if self._mono and is_grey(frame, search.overview):
            self._mono.options, self._mono._tracker = self.options, self._tracker
            yield from self._mono.process(frame, time=time, lens=lens)
            return
        if self.bundle.needs_colour:
            check_colour(frame, search.overview)

        looks = self._looks(self._finder, search, time)
        tracked = next(looks)
        signs = self._first_answers(tracked, search, lens)
        yield LevelResult(1, self.level_count, signs, search.size)

        late = next(looks, [])
        added = self._first_answers(late, search, lens)
        yield from self._later_levels(tracked + late, signs + added, added, search)

    def _looks(self, finder: Finder, search: Search, time: float | None) -> Iterator[Tracked]:
        """Yield the signs of level 1, and then any that are left for level 2."""
        tracker, odds = self._tracker, log_odds(search.thresholds.proposal)
        # Each crop delays level 1, so it looks only for the signs that the last frame showed.
        expected = tracker.expected(time, odds, 0 if self.looks_twice else math.inf)
        tracked = tracker.update(finder.first_look(search, expected), time)

        def late_signs() -> Tracked:
            known = [sighting for sighting, _ in tracked]
            taken = [box for box, _ in expected] + [sighting.box for sighting in known]
            missed = tracker.expected(time, odds, _LOOKED_FOR_S)
            missed = [c for c in missed if not any(coincide(c.box, box) for box in taken)]
            return tracker.add_late(finder.thorough_look(search, known, missed), time, tracked)

        try:
            _check_sight(search.frame, tracked)
        except FrameError:  # The thorough look may yet prove that the camera sees.
            if not self.looks_twice:
                raise
            everything = tracked + late_signs()
            _check_sight(search.frame, everything)
            yield everything
        else:
            yield tracked
            if self.looks_twice:
                yield late_signs()

    def _later_levels(
        self, tracked: Tracked, signs: tuple[Sign, ...], added: tuple[Sign, ...], search: Search
    ) -> Iterator[LevelResult]:
        features = np.array([sighting.features for sighting, _ in tracked])
        for index in range(1, self.level_count):
            if signs:
                outputs = self._stages[index](features)
                rows, features = outputs[0], outputs[-1]
                if index == self.level_count - 1:
                    boxes = [sighting.box for sighting, _ in tracked]
                    self._settle(rows, search.frame, boxes, self.bundle.preprocessing.crop_margin)
                signs = tuple(
                    Sign(
                        *self._label(*seen, row, index, search.thresholds, was_urgent=sign.urgent),
                        sign.box,
                        sign.track_id,
                        sign.distance,
                    )
                    for sign, seen, row in zip(signs, tracked, rows.tolist(), strict=True)
                )
            yield LevelResult(index + 1, self.level_count, signs, search.size, added=added)
            added = ()

    def _settle(self, rows: Array, frame: Picture, boxes: list[Box], margin: float) -> None:
        """Look closer at the tallest signs whose last level is in doubt, and correct their rows."""
        size = self.bundle.preprocessing.crop_size
        doubtful = np.flatnonzero(rows.max(axis=1) < self.bundle.thresholds.closer_look).tolist()
        for n in sorted(doubtful, key=lambda n: boxes[n][1] - boxes[n][3])[:MAX_CLOSER_LOOKS]:
            rows[n] = look_closer(rows[n], frame, boxes[n], self._stages, size=size, margin=margin)

    def _thresholds(self) -> Thresholds:
        own, urgent = self.bundle.thresholds, self.options.threshold
        return replace(own, urgent=urgent) if urgent else own

    def _first_answers(
        self, tracked: Tracked, search: Search, lens: Lens | None
    ) -> tuple[Sign, ...]:
        return tuple(
            Sign(
                *self._label(
                    sighting, track, sighting.probabilities, 0, search.thresholds, was_urgent=False
                ),
                *self._place(sighting.box, track, search.size, lens),
            )
            for sighting, track in tracked
        )

    def _place(
        self, box: Box, track: Track, size: tuple[int, int], lens: Lens | None
    ) -> tuple[tuple[int, int, int, int], int, float]:
        """Return a sign's box in whole pixels, its track id and its distance."""
        x1, y1, x2, y2 = (
            min(max(round(value), 0), end) for value, end in zip(box, size * 2, strict=True)
        )
        sign_size = self.options.sign_size_m
        distance = math.nan
        if lens and sign_size and not lens.misfit(size):
            distance = lens.distance_to(box, size, sign_size)
        return (x1, y1, x2, y2), track.id, distance

    def _label(
        self,
        sighting: Sighting,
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
        known, support = track.class_ids.get(index), probabilities[class_id]
        if index and level.urgent[class_id] and not was_urgent:
            # Level 1 is the judge of urgency, so its word counts as much as this level's.
            shares = sighting.probabilities
            urgent = sum(compress(shares, self.bundle.hierarchy.levels[0].urgent)) / sum(shares)
            support = (support + urgent) / 2
        if support >= threshold:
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
            if number == self.level_count:
                self._settle(outputs[0], picture, [(0, 0, *size)], margin=0)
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


def _check_sight(frame: Picture, tracked: Tracked) -> None:
    """Raise FrameError if a frame without an urgent sign would be a false all-clear."""
    if not any(sighting.urgent and sighting.clear for sighting, _ in tracked):
        check_has_features(frame, [sighting.box for sighting, _ in tracked])
