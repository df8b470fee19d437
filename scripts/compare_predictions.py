"""Compare two outputs of `abc-perception predict --json`: compare_predictions.py EXPECTED FOUND.

The exit status is 1 unless both have the same signs, with the same label at every level and boxes
that differ by no more than rounding.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MAX_BOX_SHIFT_PX = 1

Record = dict[str, Any]


def labels(sign: Record) -> list[str]:
    return [level['label'] for level in sign['levels']]


def is_same(sign: Record, other: Record) -> bool:
    shift = max(abs(a - b) for a, b in zip(sign['box'], other['box'], strict=True))
    return labels(sign) == labels(other) and shift <= MAX_BOX_SHIFT_PX


def differences(expected: Record, found: Record) -> Iterator[str]:
    """Describe each sign of one frame that only one run has."""
    for verdict, run, other_run in (('lacks', expected, found), ('adds', found, expected)):
        for sign in run['signs']:
            if not any(is_same(sign, other) for other in other_run['signs']):
                yield f'{run["source"]}: {verdict} {" > ".join(labels(sign))} at {sign["box"]}'


def main(*paths: str) -> int:
    expected, found = (list(map(json.loads, Path(p).read_text().splitlines())) for p in paths)
    faults = [fault for pair in zip(expected, found, strict=True) for fault in differences(*pair)]
    signs = sum(len(frame['signs']) for frame in expected)
    print(*faults, f'{len(expected)} frames, {signs} signs, {len(faults)} differences', sep='\n')
    return int(bool(faults) or not signs)


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]))
