"""Show how far a long step is: as a bar on a terminal, and as a line now and then in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

from abc_training.engine import ranks

T = TypeVar('T')
LOG_EVERY_S = 15.0


def progress(items: Iterable[T], title: str, total: int) -> Iterator[T]:
    if not ranks.leads():
        yield from items
    elif sys.stderr.isatty():
        yield from tqdm(items, title, total, leave=False)
    else:
        start = logged = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            if (now := time.monotonic()) - logged >= LOG_EVERY_S:
                logged, line = now, tqdm.format_meter(done, total, now - start, 0, title)
                print(line, file=sys.stderr, flush=True)
