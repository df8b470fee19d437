"""The Grocery Store Dataset (Klasson et al., 2019): sharp photos full of round, red things."""

from pathlib import Path

from abc_perception.errors import InputError


def grocery_photos(root: Path, part: str) -> list[Path]:
    """List the `train` or `val` photos. The `test` photos are kept for the track benchmark."""
    for pattern in (part, f'dataset/{part}', f'*/dataset/{part}'):
        if photos := sorted(root.glob(f'{pattern}/**/*.jpg')):
            return photos
    raise InputError(f'{root} is no Grocery Store folder: it lacks dataset/{part}')
