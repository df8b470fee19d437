"""From a frame to one result for each level, computed only when it is asked for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from abc_perception.arrays import Array, Boxes, Picture
from abc_perception.blindness import is_featureless, lacks_colour
from abc_perception.boxes import areas, centres, contains, intersections
from abc_perception.bundle import PROPOSER, Bundle, BundleError, stage_file
from abc_perception.crops import cut_crops, resize_crop
from abc_perception.decoding import FrameError
from abc_perception.distance import Lens
from abc_perception.errors import InputError
from abc_perception.hierarchy import UNKNOWN, Level
from abc_perception.proposer import SMALLEST_FRAME, propose
from abc_perception.results import LevelResult, Sign
from abc_perception.runtime import Network
from abc_perception.tracking import Tracker

MAX_CROPS = 48
"""Only the best candidates of a frame are classified, which bounds the time to level 1."""

WHOLE_FRAME = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Options:
    """What a user may change from one frame to the next."""

    threshold: float = 0.0
    """The confidence at which level 1 says urgent. 0 means the bundle's own."""
    search_region: tuple[float, ...] = WHOLE_FRAME
    """Where a sign's centre must lie: left, top, right, bottom, as shares of the frame."""
    sign_size_m: float = 0.0
    """The signs' real width. 0 means unknown, and so no distances."""

    def __post_init__(self) -> None:
        """Refuse values out of range."""
        if not 0 <= self.threshold <= 1:
            raise InputError(f'threshold must be from 0 to 1, not {self.threshold}')
        if not 0 <= self.sign_size_m <= 5:
            raise InputError(f'sign_size_m must be from 0 to 5 metres, not {self.sign_size_m}')
        box = self.search_region
        if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
            raise InputError(
                'search_region must be [left, top, right, bottom] as shares of the frame, '
                f'with 0 <= left < right <= 1 and 0 <= top < bottom <= 1, not {list(box)}'
            )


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

        self._proposer = None if crops else load(PROPOSER)
        self._stages = [load(stage_file(index)) for index in range(self.level_count)]
        self._tracker = Tracker()

    def warm_up(self, width: int = 640, height: int = 480) -> None:
        """Run every network on the smallest and the largest batch, so no frame pays for set-up."""
        if self._proposer:
            propose(self._proposer, np.zeros((height, width, 3), np.uint8), threshold=0.5)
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
            FrameError: instead of level 1, if the frame is too small, grey or featureless.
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
        height, width = frame.shape[:2]
        if min(width, height) < SMALLEST_FRAME:
            raise FrameError(
                f'{width}x{height} is too small: {SMALLEST_FRAME} pixels a side is the least'
            )
        boxes, _ = propose(proposer, frame, threshold=thresholds.proposal)
        extent = np.array([width, height, width, height])
        region = extent[None] * np.array(options.search_region)
        boxes = boxes[contains(region, centres(boxes))[0]][:MAX_CROPS]

        signs: list[Sign] = []
        features: Array = np.empty(0)
        if len(boxes):
            crops = cut_crops(frame, boxes, size=cut.crop_size, margin=cut.crop_margin)
            outputs = self._stages[0](crops)
            kept = _whole_signs(boxes, outputs[0][:, -1] <= 1 - thresholds.sign)
            boxes, features = boxes[kept], outputs[-1][kept]
            level, urgent = self.bundle.hierarchy.levels[0], options.threshold or thresholds.urgent
            for box, row in zip(boxes, outputs[0][kept, :-1].tolist(), strict=True):
                x1, y1, x2, y2 = np.rint(box).clip(0, extent).astype(int).tolist()
                distance = math.nan
                if lens and options.sign_size_m:
                    across, down = ((box[2:] - box[:2]) / extent[:2]).tolist()
                    distance = lens.distance(across, down, options.sign_size_m)
                unlabelled = Sign(UNKNOWN, -1, 0, False, (x1, y1, x2, y2), distance=distance)
                signs.append(_label(unlabelled, row, level, thresholds.label, urgent))

        if not signs and is_featureless(frame):
            raise FrameError('the frame is featureless: is the lens covered, or the room dark?')
        if lacks_colour(frame):
            raise FrameError('the frame is grey, but the model needs colour to find signs')
        ids = self._tracker.update(boxes.tolist(), [sign.urgent for sign in signs], time)
        return [replace(s, track_id=i) for s, i in zip(signs, ids, strict=True)], features

    def _take_as_sign(self, frame: Picture) -> tuple[list[Sign], Array]:
        outputs = self._stages[0](resize_crop(frame, self.bundle.preprocessing.crop_size)[None])
        level = self.bundle.hierarchy.levels[0]
        odds = outputs[0][0, : len(level.labels)].astype(float) + 1e-30
        whole = Sign(UNKNOWN, -1, 0, False, (0, 0, frame.shape[1], frame.shape[0]))
        return [_label(whole, (odds / odds.sum()).tolist(), level, 0, 0)], outputs[-1]


def _whole_signs(boxes: Boxes, is_sign: Array) -> Array:
    """Return the indices of the signs, less those that are only a part of a larger one."""
    kept = np.flatnonzero(is_sign)
    if len(kept) < 2:
        return kept
    area = areas(boxes[kept])
    inside = intersections(boxes[kept], boxes[kept]) > 0.8 * area[:, None]
    return kept[~(inside & (area[:, None] < area)).any(axis=1)]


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
