"""Order files as people number them."""

import re
from collections.abc import Iterable
from pathlib import Path


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sort so that frame9 comes before frame10."""

    def key(path: Path) -> list[str | int]:
        parts = re.split(r'(\d+)', str(path))
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted(paths, key=key)
