"""GTSRB's training pictures."""

from pathlib import Path

import numpy as np

from abc_perception.errors import InputError
from abc_perception.evaluation.datasets.gtsrb import SignPhoto, find, read_photos


def training_photos(root: Path) -> list[SignPhoto]:
    """List the training set: 39,209 pictures when complete, in the same order in both layouts."""
    tables = find(root, 'Train.csv') or find(root, 'Final_Training/Images/*/GT-*.csv')
    if not tables:
        raise InputError(f'{root} is no GTSRB folder: it lacks Train.csv and Final_Training/Images')
    photos = [photo for table in tables for photo in read_photos(table, table.parent)]
    return sorted(photos, key=lambda photo: (photo.class_id, photo.path.name))


def track_of(photo: SignPhoto) -> tuple[int, str]:
    """Name the physical sign that a training picture shows."""
    return photo.class_id, photo.path.stem.split('_')[-2]


def split_by_track(
    photos: list[SignPhoto], share: float, seed: int
) -> tuple[list[SignPhoto], list[SignPhoto]]:
    """Split into training and validation, keeping all pictures of a physical sign together."""
    rng, all_tracks = np.random.default_rng(seed), sorted(set(map(track_of, photos)))
    held: set[tuple[int, str]] = set()
    for class_id in sorted({photo.class_id for photo in photos}):
        tracks = [track for own, track in all_tracks if own == class_id]
        count = min(max(round(share * len(tracks)), 1), len(tracks) - 1)
        held.update((class_id, str(track)) for track in rng.permutation(tracks)[:count])
    return (
        [photo for photo in photos if track_of(photo) not in held],
        [photo for photo in photos if track_of(photo) in held],
    )
