"""What a frame really shows."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from abc_perception.arrays import Box
from abc_perception.frames.sources import PICTURE_SUFFIXES
from abc_perception.hierarchy import Hierarchy


@dataclass(frozen=True)
class TrueSign:
    """A labelled sign. Its label may be of any level, and its box may be unknown."""

    label: str
    box: Box | None = None
    relative: bool = False
    """Whether the box is in shares of the frame, as YOLO has it, and not in pixels."""

    def in_pixels(self, size: tuple[int, int]) -> 'TrueSign':
        """Return the sign with its box in the pixels of a frame of this width and height."""
        if not (self.box and self.relative):
            return self
        x1, y1, x2, y2 = self.box
        return replace(
            self, box=(x1 * size[0], y1 * size[1], x2 * size[0], y2 * size[1]), relative=False
        )


@dataclass(frozen=True)
class LabelPath:
    """A label's place in the hierarchy."""

    path: tuple[str, ...]
    """The labels from level 1 down to its own."""
    class_id: int
    urgent: bool


def normalise_label(text: str) -> str:
    """Reduce "Stop Sign", "stop-sign" and " STOP" alike to "stop"."""
    return re.sub(r'[\W_]+', '_', _folded(text)).strip('_').removesuffix('_sign')


def frame_key(name: str) -> str:
    """Reduce a frame's file name or number to what a label file and a source agree on."""
    file = PureWindowsPath(name.strip())  # It splits at either kind of slash.
    stem = file.stem if file.suffix.lower() in PICTURE_SUFFIXES else file.name
    number = re.fullmatch(r'(\d+)([.,]0+)?', stem)
    return str(int(number[1])) if number else _folded(stem)


def label_paths(hierarchy: Hierarchy) -> dict[str, LabelPath]:
    """Index every label by its normalised form, and every fine class also by its id."""
    table = {}
    for depth, level in enumerate(hierarchy.levels, 1):
        for fine_id, class_id in enumerate(level.of_class):
            path = tuple(
                above.labels[above.of_class[fine_id]] for above in hierarchy.levels[:depth]
            )
            table[normalise_label(path[-1])] = LabelPath(path, class_id, level.urgent[class_id])
    fine = hierarchy.levels[-1].labels
    return {
        str(class_id): table[normalise_label(label)] for class_id, label in enumerate(fine)
    } | table


def _folded(text: str) -> str:
    return unicodedata.normalize('NFKC', text).casefold()
