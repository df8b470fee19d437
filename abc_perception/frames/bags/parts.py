"""Find the files of a bag, and notice when one is missing."""

import re
from collections.abc import Sequence
from pathlib import Path

from abc_perception.errors import InputError
from abc_perception.frames.ordering import natural_order

METADATA = 'metadata.yaml'
_SUFFIXES = ('.mcap', '.db3', '.bag', '.zstd')


class BagError(InputError):
    """A bag can't be read or written, or lacks what was asked for."""


def is_bag(path: Path) -> bool:
    """Whether the path names a bag's file or folder, or a folder of nothing but bags."""
    if path.is_dir():
        return bool(_files_in(path) or _bags_in(path))
    return path.suffix in _SUFFIXES or path.name == METADATA


def holds_bag_files(folder: Path) -> bool:
    """Whether the folder is itself a bag."""
    return bool(_files_in(folder))


def bag_path(path: Path) -> Path:
    """Return the file or folder of the one bag that the path names."""
    if not path.exists():
        raise BagError(f'{path} does not exist')
    if not path.is_dir():
        return path.parent if path.name == METADATA else path
    if _files_in(path):
        return path
    bags = _bags_in(path)
    if not bags:
        raise BagError(f'{path} holds no bag files ({", ".join(_SUFFIXES)})')
    if len(bags) > 1:
        raise several_bags(path, bags)
    return bags[0]


def several_bags(folder: Path, bags: Sequence[Path]) -> BagError:
    """Return the error for a folder of separate recordings."""
    return BagError(f'{folder} holds several bags. Name one: {", ".join(b.name for b in bags)}')


def storage_files(path: Path) -> list[Path]:
    """List a bag's files in the order of their numbers."""
    return _files_in(path) if path.is_dir() else [path]


def missing_parts(folder: Path) -> list[str]:
    """Describe the gaps in the numbers of a split bag's files, and parts that were never closed."""
    faults = [
        f'{file} was never closed, and is left out. Run "rosbag reindex" on a copy named .bag'
        for file in sorted(folder.glob('*.bag.active'))
    ]
    endings = [re.fullmatch(r'(.*)_(\d{1,5})(\.\w+)+', file.name) for file in _files_in(folder)]
    parts = {int(ending[2]): ending[1] for ending in endings if ending}
    if parts and all(endings):
        first = 0 if set(parts.values()) == {folder.name} else min(parts)
        if missing := [str(number) for number in range(first, max(parts)) if number not in parts]:
            faults.append(f'part {", ".join(missing[:10])} of {folder} is missing')
    return faults


def _files_in(folder: Path) -> list[Path]:
    return natural_order(
        child
        for child in folder.iterdir()
        if child.suffix in _SUFFIXES and not child.name.startswith('.') and child.is_file()
    )


def _bags_in(folder: Path) -> list[Path]:
    children = [child for child in folder.iterdir() if not child.name.startswith('.')]
    are_bags = all(child.is_dir() and _files_in(child) for child in children)
    return natural_order(children) if are_bags else []
