"""GTSRB (Stallkamp et al., 2012): cropped signs, in the official or the Kaggle layout."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.names import matching_classes
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.artwork.vocabulary import GTSRB_LABELS


@dataclass(frozen=True)
class SignPhoto:
    """One GTSRB picture, with the sign's box inside it."""

    path: Path
    class_id: int
    box: tuple[int, int, int, int]


def has_test_set(root: Path) -> bool:
    """Whether the folder looks like GTSRB with its test pictures."""
    return bool((find(root, 'Test.csv') and find(root, 'Test')) or find(root, 'Final_Test'))


def held_out_photos(root: Path) -> list[SignPhoto]:
    """List the test set: 12,630 pictures when complete."""
    if tables := find(root, 'Test.csv'):
        return list(read_photos(tables[0], tables[0].parent))
    tables = find(root, 'GT-final_test.csv') or find(root, 'Final_Test/GT-final_test.csv')
    folders = find(root, 'Final_Test/Images')
    if not tables or not folders:
        raise InputError(
            f'{root} has no GTSRB test set: expected Test.csv, '
            'or Final_Test/Images with GT-final_test.csv'
        )
    return list(read_photos(tables[0], folders[0]))


def labels_by_id(hierarchy: Hierarchy) -> dict[int, str]:
    """Map GTSRB's ids to a model's fine labels: by name, unless it is numbered as GTSRB is."""
    fine = hierarchy.levels[-1].labels
    named = {
        class_id: fine[own] for class_id, own in matching_classes(GTSRB_LABELS, hierarchy).items()
    }
    if len(fine) == len(GTSRB_LABELS) and all(fine[i] == label for i, label in named.items()):
        return dict(enumerate(fine))
    return named


def find(root: Path, pattern: str) -> list[Path]:
    return sorted(root.glob(pattern)) or sorted(root.glob(f'GTSRB/{pattern}'))


def read_photos(table: Path, folder: Path) -> Iterator[SignPhoto]:
    kaggle = not table.name.startswith('GT-')
    with table.open(encoding='utf-8-sig', errors='replace', newline='') as stream:
        rows = csv.DictReader(stream, delimiter=',' if kaggle else ';')
        for row in rows:
            try:
                x1, y1, x2, y2 = (int(row[f'Roi.{key}']) for key in ('X1', 'Y1', 'X2', 'Y2'))
                path = folder / row['Path' if kaggle else 'Filename']
                yield SignPhoto(path, int(row['ClassId']), (x1, y1, x2 + 1, y2 + 1))
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f'{table}, line {rows.line_num}: not a row of the GTSRB table ({error})'
                ) from error
