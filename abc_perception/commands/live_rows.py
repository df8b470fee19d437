"""Show a long benchmark's rows as they arrive."""

import sys
from collections.abc import Iterable
from typing import Any


def shown(rows: Iterable[dict[str, Any]], *, as_progress: bool) -> list[dict[str, Any]]:
    """Print and collect the rows. As progress, they stay out of the standard output."""
    collected = []
    for row in rows:
        cells = (f'{key.replace("_", " ")} {_text(value)}' for key, value in row.items())
        print(', '.join(cells), file=sys.stderr if as_progress else sys.stdout, flush=True)
        collected.append(row)
    return collected


def _text(value: Any) -> str:
    return f'{value["p50"]:.1f} (p99 {value["p99"]:.1f})' if isinstance(value, dict) else str(value)
