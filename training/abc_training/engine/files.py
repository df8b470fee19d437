"""Write files so that a kill at any moment leaves the old version or the new, and never half."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from abc_perception.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a stream whose content takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f'{path.name}.partial')
    with partial.open('wb') as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)


def write_json(path: Path, content: object) -> None:
    """Replace a JSON file."""
    with replacing(path) as stream:
        stream.write(f'{json.dumps(content, indent=2)}\n'.encode())


def check_is_new(folder: Path) -> None:
    """Refuse a bundle's folder if it is taken or can't be made, before any training is spent."""
    if folder.exists():
        raise InputError(f'{folder} exists, and a bundle is never overwritten; name a new folder')
    folder.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield the name of a folder to make and fill. It becomes `path` once it is complete."""
    partial = path.with_name(f'.{path.name}.partial')
    shutil.rmtree(partial, ignore_errors=True)
    yield partial
    for file in partial.iterdir():
        with file.open('rb') as stream:
            os.fsync(stream.fileno())
    partial.rename(path)


def fingerprint(*inputs: object) -> str:
    """Return a short hash, to name a file after all that its content depends on."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:8]
