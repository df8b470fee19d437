"""Compare predictions with the truth. docs/evaluation.md defines each figure."""

import math
from collections import Counter, defaultdict
from typing import Any

from abc_perception.braking.settings import BrakeSettings
from abc_perception.errors import InputError
from abc_perception.evaluation.average_precision import AveragePrecision
from abc_perception.evaluation.gallery import Gallery
from abc_perception.evaluation.labels.truth import LabelPath, TrueSign, label_paths, normalise_label
from abc_perception.evaluation.observation import Observation
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.artwork.signs import CLASS_COUNT, STOP
from abc_perception.vision.boxes import has_centre_in

SMALLEST_SIGN = 20
"""Narrower signs are left out of recall and accuracy, except in the table by size."""
MISSED, NO_SIGN = '(missed)', '(no sign)'
_SIZES = {'under 20': 20, '20-31': 32, '32-47': 48, '48-79': 80, '80 and up': math.inf}
_GUARD = BrakeSettings()


class Share:
    """A count of hits among tries."""

    def __init__(self) -> None:
        """Start at none of none."""
        self.hits = self.total = 0

    def add(self, hit: bool) -> None:
        """Count one try."""
        self.hits += hit
        self.total += 1

    def summary(self) -> dict[str, Any]:
        """Return both counts, and the share, which is None with no tries."""
        return {
            'count': self.hits,
            'total': self.total,
            'share': self.hits / self.total if self.total else None,
        }


class Accuracy:
    """Takes the frames that have both ground truth and a level 1."""

    def __init__(self, hierarchy: Hierarchy, gallery: Gallery) -> None:
        """Start with no frames."""
        self._meanings, self._depth, self._gallery = (
            label_paths(hierarchy),
            len(hierarchy.levels),
            gallery,
        )
        fine = hierarchy.levels[-1].labels
        is_gtsrb = self._depth > 1 and len(fine) == CLASS_COUNT and fine[STOP] == 'stop'
        self._precision = AveragePrecision() if is_gtsrb else None
        self._levels = [Share() for _ in hierarchy.levels]
        self._urgent, self._found, self._false_frames = Share(), Share(), Share()
        self._by_size = {name: {'urgent': Share(), 'all': Share()} for name in _SIZES}
        self._confusion: dict[str, Counter[str]] = defaultdict(Counter)
        self._brakes: Counter[str] = Counter()
        self._braking: set[str] = set()
        self.frames = 0

    def add(self, observation: Observation, truth: list[TrueSign]) -> None:
        """Score one frame."""
        self.frames += 1
        first = observation.levels[1]
        signs = [(sign.in_pixels(first.image_size), self._meaning(sign)) for sign in truth]
        unclaimed = set(range(len(first.signs)))
        for sign, meaning in sorted(signs, key=lambda pair: not pair[1].urgent):
            # With no box to go by, a true sign takes any prediction that is left.
            inside = [
                i
                for i, s in enumerate(first.signs)
                if (has_centre_in(s.box, sign.box) if sign.box else i in unclaimed)
            ]
            best = max(inside, key=lambda i, m=meaning: _fit(observation, i, m), default=None)  # type: ignore[misc]
            unclaimed -= set(inside) if sign.box else {best}
            self._score_sign(observation, sign, meaning, best)
        self._score_frame(observation, has_urgent=any(meaning.urgent for _, meaning in signs))

        if last := observation.levels.get(self._depth):
            self._confusion[NO_SIGN].update(last.signs[index].label for index in unclaimed)
        boxed = [(m.class_id, s.box) for s, m in signs if s.box and len(m.path) == self._depth]
        if self._precision and len(observation.levels) == self._depth and len(boxed) == len(signs):
            views = zip(
                *(observation.levels[n].signs for n in sorted(observation.levels)), strict=True
            )
            self._precision.add(list(views), boxed)

    def summary(self, minutes: float | None) -> dict[str, Any]:
        """Return the figures. Rates need the `minutes` that the scored frames span."""
        return {
            'frames': self.frames,
            'urgent_recall': self._urgent.summary(),
            'sign_recall': self._found.summary(),
            'false_frames': self._false_frames.summary(),
            'false_brakes': self._brakes['any'],
            'false_brakes_in_range': self._brakes['near'],
            'false_brakes_per_minute': self._brakes['any'] / minutes if minutes else None,
            'levels': {f'level{n}': share.summary() for n, share in enumerate(self._levels, 1)},
            'recall_by_width': {
                name: {kind: share.summary() for kind, share in shares.items()}
                for name, shares in self._by_size.items()
                if shares['all'].total
            },
            'gtsdb_average_precision': self._precision.summary() if self._precision else None,
            'confusion': {label: dict(row) for label, row in self._confusion.items() if row},
        }

    def _meaning(self, sign: TrueSign) -> LabelPath:
        if normalise_label(sign.label) not in self._meanings:
            raise InputError(
                f'the ground truth has the label "{sign.label}", which the model lacks'
            )
        return self._meanings[normalise_label(sign.label)]

    def _score_sign(
        self, observation: Observation, sign: TrueSign, meaning: LabelPath, match: int | None
    ) -> None:
        called_urgent = match is not None and observation.levels[1].signs[match].urgent
        if sign.box:
            width = sign.box[2] - sign.box[0]
            shares = self._by_size[next(name for name, end in _SIZES.items() if width < end)]
            shares['all'].add(match is not None)
            if meaning.urgent:
                shares['urgent'].add(called_urgent)
            if width < SMALLEST_SIGN:
                return
        self._found.add(match is not None)
        if meaning.urgent:
            self._urgent.add(called_urgent)
            if not called_urgent:
                self._gallery.add('Missed urgent sign', sign.label, observation, sign.box)
        if match is None:
            self._confusion[sign.label][MISSED] += 1
            if not meaning.urgent:
                self._gallery.add('Missed sign', sign.label, observation, sign.box)
            return
        for level, true_label in enumerate(meaning.path, 1):
            if result := observation.levels.get(level):
                label = result.signs[match].label
                self._levels[level - 1].add(label == true_label)
                if level == len(meaning.path):
                    self._confusion[true_label][label] += 1
                    if label != true_label:
                        self._gallery.add(
                            'Wrong label', f'{true_label} as {label}', observation, sign.box
                        )

    def _score_frame(self, observation: Observation, *, has_urgent: bool) -> None:
        first, braking = observation.levels[1], set()
        if not has_urgent:
            self._false_frames.add(first.urgent)
        if first.urgent and not has_urgent:
            width = first.image_size[0]
            near = not first.signs or any(
                s.urgent and _GUARD.nearness(s, width) >= 1 for s in first.signs
            )
            braking = {'any', 'near'} if near else {'any'}
            sign = first.main_sign
            detail = (
                f'confidence {sign.confidence:.2f}' if sign else observation.error or 'bad frame'
            )
            if observation.time is None or not self._braking:
                self._gallery.add('False brake', detail, observation, sign.box if sign else None)
        self._brakes.update(braking - self._braking)
        self._braking = braking if observation.time is not None else set()


def _fit(observation: Observation, index: int, meaning: LabelPath) -> tuple[bool, int]:
    """Rank the predictions that could belong to one true sign."""
    agreeing = sum(
        result.signs[index].label in meaning.path for result in observation.levels.values()
    )
    return observation.levels[1].signs[index].urgent == meaning.urgent, agreeing
