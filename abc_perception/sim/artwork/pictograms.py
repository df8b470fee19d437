"""Simplified symbols of the German signs, keyed by GTSRB class id, in canvas coordinates."""

import numpy as np

from abc_perception.sim.artwork.canvas import Points, arc

Stroke = tuple[float, Points]
"""A line's width and its path. Width 0 fills the path."""


def _dot(x: float, y: float, radius: float) -> Stroke:
    return 0, arc(x, y, radius, radius, 0, 360)


def _block(x1: float, y1: float, x2: float, y2: float) -> Stroke:
    return 0, [x1, y1, x2, y1, x2, y2, x1, y2]


def _moved(strokes: list[Stroke], x: float, y: float, scale: float = 1) -> list[Stroke]:
    return [(width * scale, np.reshape(path, (-1, 2)) * scale + (x, y)) for width, path in strokes]


def _mirrored(strokes: list[Stroke]) -> list[Stroke]:
    return [(width, np.reshape(path, (-1, 2)) * (-1, 1)) for width, path in strokes]


_CAR: list[Stroke] = [
    _block(-0.25, -0.02, 0.25, 0.14),
    (0.04, [-0.21, 0, -0.15, -0.17, 0.15, -0.17, 0.21, 0]),
    _block(-0.23, 0.1, -0.14, 0.22),
    _block(0.14, 0.1, 0.23, 0.22),
]
_LORRY = [_block(-0.25, -0.32, 0.25, 0.13), *_CAR[2:]]
_WALKER: list[Stroke] = [
    _dot(-0.03, -0.33, 0.06),
    (0.12, [0, -0.18, 0.02, 0.03]),
    (0.06, [-0.16, 0.35, 0, 0.03, 0.19, 0.35]),
    (0.045, [-0.17, 0, 0, -0.22, 0.16, 0.02]),
]
_BEND: list[Stroke] = [(0.15, [0.12, 0.58, 0.12, 0.3, 0.06, 0.17, -0.06, 0.11, -0.2, 0.1])]
_TURN: list[Stroke] = [(0.2, [-0.3, 0.6, -0.3, 0, -0.23, -0.17, -0.05, -0.26, 0.35, -0.26])]
_FORK: list[Stroke] = [
    (0.17, [-0.18, 0.68, -0.18, -0.48]),
    (0.17, [-0.18, 0.55, -0.1, 0.3, 0.08, 0.2, 0.45, 0.2]),
]
_KEEP: list[Stroke] = [(0.24, [-0.43, -0.43, 0.27, 0.27])]

OVERTAKEN = _moved(_CAR, 0.31, 0)
OVERTAKING = {9: _moved(_CAR, -0.31, 0), 10: _moved(_LORRY, -0.31, 0)}
LORRY_SIDE: list[Stroke] = [
    _block(-0.17, -0.28, 0.55, 0.13),
    (0.06, [-0.25, 0.15, -0.25, -0.17, -0.45, -0.17, -0.53, 0, -0.53, 0.18, 0.5, 0.18]),
    _dot(-0.36, 0.24, 0.1),
    _dot(0.3, 0.24, 0.1),
]
WARNINGS: dict[int, list[Stroke]] = {
    11: [
        (0, [0, -0.15, 0.12, 0.03, 0.12, 0.64, 0, 0.55, -0.12, 0.64, -0.12, 0.03]),
        _block(-0.26, 0.22, 0.26, 0.32),
    ],
    18: [(0, [-0.08, -0.17, 0.08, -0.17, 0.04, 0.38, -0.04, 0.38]), _dot(0, 0.55, 0.08)],
    19: _BEND,
    20: _mirrored(_BEND),
    21: [(0.11, [0.12, 0.6, 0.12, 0.4, -0.11, 0.27, -0.11, 0.12, 0.05, -0.08])],
    22: [_block(-0.42, 0.52, 0.42, 0.62), _dot(-0.18, 0.5, 0.12), _dot(0.18, 0.5, 0.12)],
    23: [
        *_moved(_CAR, 0, 0.15, 0.85),
        (0.04, [-0.15, 0.4, 0.1, 0.46, -0.35, 0.6]),
        (0.04, [0.15, 0.4, 0.3, 0.48, 0.05, 0.6]),
    ],
    24: [(0.08, [-0.12, 0, -0.12, 0.6]), (0.08, [0.06, 0, 0.06, 0.22, 0.18, 0.38, 0.18, 0.6])],
    25: [
        *_moved(_mirrored(_WALKER), -0.13, 0.33, 0.8),
        (0.035, [-0.25, 0.22, 0.2, 0.5]),
        (0, [0.08, 0.63, 0.27, 0.36, 0.47, 0.63]),
    ],
    26: [],
    27: _moved(_WALKER, 0, 0.27),
    28: [*_moved(_WALKER, 0.14, 0.32, 0.85), *_moved(_WALKER, -0.23, 0.42, 0.6)],
    29: [
        (0.035, arc(-0.22, 0.48, 0.14, 0.14, 0, 360)),
        (0.035, arc(0.22, 0.48, 0.14, 0.14, 0, 360)),
        (0.035, [-0.22, 0.48, -0.12, 0.2, 0.02, 0.48, 0.22, 0.48, 0.1, 0.26, -0.14, 0.26]),
    ],
    30: [
        (0.06, np.array([-x, -y, x, y]) + (0, 0.33, 0, 0.33))
        for x, y in ((0, 0.29), (0.25, 0.145), (0.25, -0.145))
    ],
    31: [
        (0.15, [-0.08, 0.3, 0.17, 0.42]),
        (0.06, [-0.08, 0.3, -0.11, 0.08, -0.2, 0.12]),
        (0.04, [-0.22, 0.45, -0.27, 0.33, -0.08, 0.33, 0.2, 0.47, 0.4, 0.62]),
    ],
}
ARROWS: dict[int, list[Stroke]] = {
    33: _TURN,
    34: _mirrored(_TURN),
    35: [(0.22, [0, 0.68, 0, -0.4])],
    36: _FORK,
    37: _mirrored(_FORK),
    38: _KEEP,
    39: _mirrored(_KEEP),
    40: [(0.13, arc(0, 0, 0.55, 0.55, start, start - 70)) for start in (75, 195, 315)],
}
