"""GTSRB (Stallkamp et al., 2012): cropped signs, in the official or the Kaggle layout."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from abc_perception.bundle import Bundle
from abc_perception.errors import InputError
from abc_perception.evaluation.labels.truth import normalise_label
from abc_perception.hierarchy import Hierarchy


@dataclass(frozen=True)
class SignPhoto:
    """One GTSRB picture, with the sign's box inside it."""

    path: Path
    class_id: int
    box: tuple[int, int, int, int]

    @property
    def track(self) -> str:
        """Which physical sign of its class a training picture shows."""
        return self.path.stem.split('_')[-2]


def training_photos(root: Path) -> list[SignPhoto]:
    """List the training set: 39,209 pictures when complete, in the same order in both layouts."""
    tables = _find(root, 'Train.csv') or _find(root, 'Final_Training/Images/*/GT-*.csv')
    if not tables:
        raise InputError(f'{root} is no GTSRB folder: it lacks Train.csv and Final_Training/Images')
    photos = [photo for table in tables for photo in _read_table(table, table.parent)]
    return sorted(photos, key=lambda photo: (photo.class_id, photo.path.name))


def has_test_set(root: Path) -> bool:
    """Whether the folder looks like GTSRB with its test pictures."""
    return bool((_find(root, 'Test.csv') and _find(root, 'Test')) or _find(root, 'Final_Test'))


def held_out_photos(root: Path) -> list[SignPhoto]:
    """List the test set: 12,630 pictures when complete."""
    if tables := _find(root, 'Test.csv'):
        return list(_read_table(tables[0], tables[0].parent))
    tables = _find(root, 'GT-final_test.csv') or _find(root, 'Final_Test/GT-final_test.csv')
    folders = _find(root, 'Final_Test/Images')
    if not tables or not folders:
        raise InputError(
            f'{root} has no GTSRB test set: expected Test.csv, '
            'or Final_Test/Images with GT-final_test.csv'
        )
    return list(_read_table(tables[0], folders[0]))


def labels_by_id(hierarchy: Hierarchy) -> dict[int, str]:
    """Map GTSRB's ids to a model's fine labels: by name, unless it is numbered as GTSRB is."""
    fine = hierarchy.levels[-1].labels
    standard = Bundle.load().hierarchy.levels[-1].labels
    own = {normalise_label(label): label for label in fine}
    named = {class_id: own[name] for class_id, name in enumerate(standard) if name in own}
    if len(fine) == len(standard) and all(fine[i] == label for i, label in named.items()):
        return dict(enumerate(fine))
    return named


def split_by_track(
    photos: list[SignPhoto], share: float, seed: int
) -> tuple[list[SignPhoto], list[SignPhoto]]:
    """Split into training and validation, keeping all pictures of a physical sign together."""
    rng = np.random.default_rng(seed)
    held: set[tuple[int, str]] = set()
    for class_id in sorted({photo.class_id for photo in photos}):
        tracks = sorted({photo.track for photo in photos if photo.class_id == class_id})
        count = min(max(round(share * len(tracks)), 1), len(tracks) - 1)
        held.update((class_id, str(track)) for track in rng.permutation(tracks)[:count])
    return (
        [photo for photo in photos if (photo.class_id, photo.track) not in held],
        [photo for photo in photos if (photo.class_id, photo.track) in held],
    )


def _find(root: Path, pattern: str) -> list[Path]:
    return sorted(root.glob(pattern)) or sorted(root.glob(f'GTSRB/{pattern}'))


def _read_table(table: Path, folder: Path) -> Iterator[SignPhoto]:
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
