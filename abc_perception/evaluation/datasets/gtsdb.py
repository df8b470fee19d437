"""GTSDB (Houben et al., 2013): road frames with a box around each sign."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from abc_perception.arrays import Array, Boxes
from abc_perception.errors import InputError

VALIDATION = [number for number in range(600) if number // 10 % 7 == 3]
"""In runs of ten, because neighbouring frames may show one place. 600-899 are the test set."""
TRAINING = [number for number in range(600) if number not in VALIDATION]


@dataclass(frozen=True)
class RoadFrame:
    """A frame's file and its signs."""

    path: Path
    boxes: Boxes
    class_ids: Array


def road_frames(root: Path, numbers: Sequence[int]) -> list[RoadFrame]:
    """List the frames with the given numbers, whether they are stored as PPM, JPEG or PNG."""
    tables = sorted(root.glob('gt.txt')) or sorted(root.glob('FullIJCNN2013/gt.txt'))
    if not tables:
        raise InputError(f'{root} is no GTSDB folder: it lacks gt.txt')
    signs = read_signs(tables[0])
    frames = []
    for path in sorted(tables[0].parent.iterdir()):
        is_picture = path.suffix.lower() in ('.ppm', '.jpg', '.jpeg', '.png')
        if is_picture and path.stem.isdecimal() and int(path.stem) in numbers:
            rows = np.array(sorted(signs[int(path.stem)]), int).reshape(-1, 5)
            frames.append(RoadFrame(path, rows[:, :4].astype(np.float32), rows[:, 4]))
    if not frames:
        raise InputError(f'{root} has none of the GTSDB frames {numbers[0]} to {numbers[-1]}')
    return frames


def read_signs(table: Path) -> dict[int, set[tuple[int, ...]]]:
    """Return x1, y1, x2, y2 and class for each frame: a set, as gt.txt lists one box twice."""
    signs: dict[int, set[tuple[int, ...]]] = defaultdict(set)
    lines = table.read_text(encoding='utf-8-sig', errors='replace').splitlines()
    for number, line in enumerate(lines, 1):
        cells = re.findall(r'[^;,\t"]+', line.strip())
        if not cells or cells[0].startswith('#'):
            continue
        try:
            name, *fields = cells
            x1, y1, x2, y2, class_id = map(int, fields)
            signs[int(Path(name).stem)].add((x1, y1, x2 + 1, y2 + 1, class_id))
        except ValueError as error:
            raise InputError(
                f'{table}, line {number}: expected "file;left;top;right;bottom;class", not {line!r}'
            ) from error
    return signs
