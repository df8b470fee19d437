"""Write files so that a kill at any moment leaves the old version or the new, and never half."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a stream whose content takes the place of `path` once it is complete."""
    partial = path.with_name(f'{path.name}.partial')
    with partial.open('wb') as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(path)
