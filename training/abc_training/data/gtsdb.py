"""GTSDB's training frames, with model-labelled boxes for the signs and lights that it lacks."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from abc_perception.arrays import Array, Boxes
from abc_perception.errors import InputError
from abc_perception.evaluation.datasets.gtsdb import read_signs
from abc_training.data.labels import AMBIGUOUS, FOREIGN

VALIDATION = [number for number in range(600) if number // 10 % 7 == 3]
"""In runs of ten, because neighbouring frames may show one place. 600-899 are the test set."""
TRAINING = [number for number in range(600) if number not in VALIDATION]
_EXTRA = Path(__file__).with_name('gtsdb_extra.csv')


@dataclass(frozen=True)
class RoadFrame:
    """A frame's file and its signs."""

    path: Path
    boxes: Boxes
    labels: Array


def road_frames(root: Path, numbers: Sequence[int], labels: Mapping[str, int]) -> list[RoadFrame]:
    """List the frames with the given numbers, whether they are stored as PPM, JPEG or PNG."""
    tables = sorted(root.glob('gt.txt')) or sorted(root.glob('FullIJCNN2013/gt.txt'))
    if not tables:
        raise InputError(f'{root} is no GTSDB folder: it lacks gt.txt')
    signs, extra = (
        read_signs(tables[0]),
        _extra_signs({**labels, 'foreign': FOREIGN, 'ignore': AMBIGUOUS}),
    )
    frames = []
    for path in sorted(tables[0].parent.iterdir()):
        is_picture = path.suffix.lower() in ('.ppm', '.jpg', '.jpeg', '.png')
        if is_picture and path.stem.isdecimal() and (number := int(path.stem)) in numbers:
            rows = np.array([*sorted(signs[number]), *extra[number]], int).reshape(-1, 5)
            frames.append(RoadFrame(path, rows[:, :4].astype(np.float32), rows[:, 4]))
    if not frames:
        raise InputError(f'{root} has none of the GTSDB frames {numbers[0]} to {numbers[-1]}')
    return frames


def _extra_signs(labels: Mapping[str, int]) -> dict[int, list[tuple[int, ...]]]:
    signs = defaultdict(list)
    with _EXTRA.open(encoding='utf-8', newline='') as stream:
        for row in csv.DictReader(stream):
            box = (int(row[key]) for key in ('x1', 'y1', 'x2', 'y2'))
            signs[int(row['frame'])].append((*box, labels[row['label']]))
    return signs
