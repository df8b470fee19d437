"""From a frame to one result for each level, computed only when it is asked for."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from abc_perception.arrays import Array, Box, Picture
from abc_perception.bundle import CPU_PROPOSER, PROPOSER, Bundle, BundleError, stage_file
from abc_perception.errors import FrameError
from abc_perception.hierarchy import UNKNOWN, Level
from abc_perception.options import Options
from abc_perception.results import LevelResult, Sign
from abc_perception.vision.blindness import check_has_features, check_searchable
from abc_perception.vision.boxes import is_part_of, share_inside
from abc_perception.vision.crops import cut_crops, resize_crop
from abc_perception.vision.distance import Lens
from abc_perception.vision.proposer import propose
from abc_perception.vision.runtime import Network
from abc_perception.vision.tracking import Tracker

MAX_CROPS = 128
"""It bounds the time to level 1. A frame with more candidates is refused: any might be a stop."""
_LEAST_IN_VIEW = 0.7
"""With more of it cut off by the frame's edge, clutter passes for a sign too easily."""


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
            return Network(bundle.networks[name], device=device, threads=threads)

        use_int8 = device.lower() == 'cpu' and CPU_PROPOSER in bundle.networks
        self._proposer = None if crops else load(CPU_PROPOSER if use_int8 else PROPOSER)
        self._stages = [load(stage_file(index)) for index in range(self.level_count)]
        self._tracker = Tracker()

    def warm_up(self) -> None:
        """Run every network on the smallest and the largest batch, so no frame pays for set-up."""
        if self._proposer:
            propose(self._proposer, np.zeros((480, 640, 3), np.uint8), threshold=0.5)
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
            FrameError: instead of level 1, if the frame is too small, grey or featureless, or
                has too many candidates.
        """
        size = frame.shape[1], frame.shape[0]
        if self._proposer:
            signs, features = self._find_signs(self._proposer, frame, time, lens)
        else:
            signs, features = self._take_as_sign(frame)
        yield LevelResult(1, self.level_count, tuple(signs), size)

        least = self.bundle.thresholds.label if self._proposer else 0
        for index, level in enumerate(self.bundle.hierarchy.levels[1:], 1):
            if signs:
                outputs = self._stages[index](features)
                rows, features = outputs[0].tolist(), outputs[-1]
                signs = [
                    _label(s, row, level, least, least) for s, row in zip(signs, rows, strict=True)
                ]
            yield LevelResult(index + 1, self.level_count, tuple(signs), size)

    def _find_signs(
        self, proposer: Network, frame: Picture, time: float | None, lens: Lens | None
    ) -> tuple[list[Sign], Array]:
        options, thresholds, cut = self.options, self.bundle.thresholds, self.bundle.preprocessing
        size = frame.shape[1], frame.shape[0]
        check_searchable(frame)
        proposed = propose(proposer, frame, threshold=thresholds.proposal)[0].tolist()
        in_view = (box for box in proposed if share_inside(box, (0, 0, *size)) >= _LEAST_IN_VIEW)
        boxes = [box for box in in_view if options.covers(box, size)]
        if len(boxes) > MAX_CROPS:
            raise FrameError(
                f'{len(boxes)} things in the frame look like signs, but the limit is {MAX_CROPS}; '
                'narrow search_region'
            )

        signs: list[Sign] = []
        features: Array = np.empty(0)
        if boxes:
            outputs = self._stages[0](
                cut_crops(frame, boxes, size=cut.crop_size, margin=cut.crop_margin)
            )
            rows = outputs[0].tolist()
            level, urgent = self.bundle.hierarchy.levels[0], options.threshold or thresholds.urgent
            accepted = [
                i for i, row in enumerate(rows) if _is_sign(row, level, thresholds.sign, urgent)
            ]
            kept = [
                i for i in accepted if not any(is_part_of(boxes[i], boxes[j]) for j in accepted)
            ]
            boxes, features = [boxes[index] for index in kept], outputs[-1].take(kept, axis=0)
            for box, index in zip(boxes, kept, strict=True):
                sign = _located(box, size, lens, options.sign_size_m)
                signs.append(_label(sign, rows[index][:-1], level, thresholds.label, urgent))
        if not signs:
            check_has_features(frame)
        ids = self._tracker.update(boxes, [sign.urgent for sign in signs], time)
        return [replace(s, track_id=i) for s, i in zip(signs, ids, strict=True)], features

    def _take_as_sign(self, frame: Picture) -> tuple[list[Sign], Array]:
        outputs = self._stages[0](resize_crop(frame, self.bundle.preprocessing.crop_size)[None])
        level = self.bundle.hierarchy.levels[0]
        odds = outputs[0][0, : len(level.labels)].astype(float) + 1e-30
        whole = Sign(UNKNOWN, -1, 0, False, (0, 0, frame.shape[1], frame.shape[0]))
        return [_label(whole, (odds / odds.sum()).tolist(), level, 0, 0)], outputs[-1]


def _is_sign(probabilities: list[float], level: Level, least: float, least_urgent: float) -> bool:
    """Hold a crop that looks urgent to the urgent threshold: no later level can reject it."""
    *labels, background = probabilities
    return 1 - background >= (least_urgent if level.urgent[labels.index(max(labels))] else least)


def _located(box: Box, size: tuple[int, int], lens: Lens | None, sign_size_m: float) -> Sign:
    """Return a sign with a place and no label yet."""
    x1, y1, x2, y2 = (
        min(max(round(value), 0), end) for value, end in zip(box, size * 2, strict=True)
    )
    distance = math.nan
    if lens and sign_size_m:
        distance = lens.distance(
            (box[2] - box[0]) / size[0], (box[3] - box[1]) / size[1], sign_size_m
        )
    return Sign(UNKNOWN, -1, 0, False, (x1, y1, x2, y2), distance=distance)


def _label(
    sign: Sign, probabilities: list[float], level: Level, least: float, least_urgent: float
) -> Sign:
    """Give the sign this level's best label, or `unknown` with the urgency that it had."""
    confidence = max(probabilities)
    best = probabilities.index(confidence)
    if confidence < (least_urgent if level.urgent[best] else least):
        return replace(sign, label=UNKNOWN, class_id=-1, confidence=confidence)
    return replace(
        sign,
        label=level.labels[best],
        class_id=best,
        confidence=confidence,
        urgent=level.urgent[best],
    )
