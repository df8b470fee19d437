"""GTSDB (Houben et al., 2013): road frames with a box around each sign."""

import re
from collections import defaultdict
from pathlib import Path

from abc_perception.errors import InputError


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
