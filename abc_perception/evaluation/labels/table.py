"""Read labels from a CSV file, also as spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

from abc_perception.arrays import Box
from abc_perception.errors import InputError
from abc_perception.evaluation.labels.truth import TrueSign, normalise_label

_CORNERS = ('x1', 'y1', 'x2', 'y2')
_HEADINGS = {
    'frame': ('frame', 'file', 'filename', 'image', 'path'),
    'label': ('label', 'class', 'classid', 'sign'),
    'x1': ('x1', 'xmin', 'left'),
    'y1': ('y1', 'ymin', 'top'),
    'x2': ('x2', 'xmax', 'right'),
    'y2': ('y2', 'ymax', 'bottom'),
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings}


def read_text(path: Path) -> str:
    """Read a label file as UTF-8, with or without a byte order mark."""
    try:
        return path.read_text(encoding='utf-8-sig')
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text; save it as UTF-8 ({error})') from error


def read_table(path: Path) -> Iterator[tuple[str, TrueSign | None]]:
    """Yield each row's frame and sign. A row with no label names a frame that has no sign."""
    text = read_text(path)
    for delimiter in ',;\t':
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            header = next((row for row in rows if {'frame', 'label'} <= set(_columns(row))), None)
            if header is None:
                continue
            columns = _columns(header)
            named = [column for column in columns if column]
            if len(named) != len(set(named)) or len(named) not in (2, 6):
                raise ValueError(
                    'expected frame and label, and all or none of x1, y1, x2, y2, once each'
                )
            for row in rows:
                cells = {
                    column: cell.strip()
                    for column, cell in zip(columns, row, strict=False)
                    if column
                }
                if any(cells.values()) and _columns(row) != columns and not row[0].startswith('#'):
                    if any(cell.strip() for cell in row[len(columns) :]):
                        raise ValueError('the row has more cells than the header')
                    yield _entry(cells)
            return
        except (ValueError, csv.Error) as error:
            raise InputError(f'{path}, line {rows.line_num}: {error}') from error
    raise InputError(f'{path} has no header row with the columns "frame" and "label"')


def checked_box(values: list[str]) -> Box:
    """Parse x1, y1, x2, y2. A decimal comma is fine."""
    try:
        x1, y1, x2, y2 = (float(value.replace(',', '.')) for value in values)
    except ValueError as error:
        raise ValueError(f'a box needs four numbers, not {values}') from error
    # This also catches shares of the frame, and 1.045 or 1,045 written for 1045.
    if not (x1 + 1 <= x2 and y1 + 1 <= y2 and math.isfinite(x1 + y1 + x2 + y2)):
        raise ValueError(f'a box needs x1 < x2 and y1 < y2, in ungrouped pixels, not {values}')
    return x1, y1, x2, y2


def _columns(row: list[str]) -> list[str | None]:
    return [_COLUMN_OF.get(normalise_label(cell).replace('_', '')) for cell in row]


def _entry(cells: dict[str, str]) -> tuple[str, TrueSign | None]:
    corners = [cells.get(corner, '') for corner in _CORNERS]
    if not cells.get('frame'):
        raise ValueError('the frame is missing')
    if not cells.get('label'):
        if any(corners):
            raise ValueError('the box has no label')
        return cells['frame'], None
    label = re.sub(r'^(\d+)[.,]0+$', r'\1', cells['label'])
    return cells['frame'], TrueSign(label, checked_box(corners) if any(corners) else None)
