"""Simplified symbols of the German signs, keyed by label, in canvas coordinates."""

import numpy as np

from abc_perception.sim.artwork.canvas import Canvas, Colour, Points, arc

Stroke = tuple[float, Points]
"""A line's width and its path. Width 0 fills the path."""


def dot(x: float, y: float, radius: float) -> Stroke:
    return 0, arc(x, y, radius, radius, 0, 360)


def block(x1: float, y1: float, x2: float, y2: float) -> Stroke:
    return 0, [x1, y1, x2, y1, x2, y2, x1, y2]


def moved(strokes: list[Stroke], x: float, y: float, scale: float = 1) -> list[Stroke]:
    return [(width * scale, np.reshape(path, (-1, 2)) * scale + (x, y)) for width, path in strokes]


def mirrored(strokes: list[Stroke]) -> list[Stroke]:
    return [(width, np.reshape(path, (-1, 2)) * (-1, 1)) for width, path in strokes]


_CAR: list[Stroke] = [
    block(-0.25, -0.02, 0.25, 0.14),
    (0.04, [-0.21, 0, -0.15, -0.17, 0.15, -0.17, 0.21, 0]),
    block(-0.23, 0.1, -0.14, 0.22),
    block(0.14, 0.1, 0.23, 0.22),
]
_LORRY = [block(-0.25, -0.32, 0.25, 0.13), *_CAR[2:]]
WALKER: list[Stroke] = [
    dot(-0.03, -0.33, 0.06),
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
_SIDEWAYS: list[Stroke] = [(0.24, [-0.62, 0, 0.36, 0])]
_CURVE: list[Stroke] = [(0.19, np.vstack([[(-0.3, 0.62)], arc(0.25, 0.3, 0.55, 0.55, 180, 272)]))]
_KEEP: list[Stroke] = [(0.24, [-0.43, -0.43, 0.27, 0.27])]
_SLOPE: list[Stroke] = [(0, [-0.54, 0.66, 0.3, 0.2, 0.54, 0.66])]

OVERTAKEN = moved(_CAR, 0.31, 0)
OVERTAKING = {
    'no_overtaking': moved(_CAR, -0.31, 0),
    'no_overtaking_lorries': moved(_LORRY, -0.31, 0),
}
LORRY_SIDE: list[Stroke] = [
    block(-0.17, -0.28, 0.55, 0.13),
    (0.06, [-0.25, 0.15, -0.25, -0.17, -0.45, -0.17, -0.53, 0, -0.53, 0.18, 0.5, 0.18]),
    dot(-0.36, 0.24, 0.1),
    dot(0.3, 0.24, 0.1),
]
WARNINGS: dict[str, list[Stroke]] = {
    'priority_at_next_junction': [
        (0, [0, -0.15, 0.12, 0.03, 0.12, 0.64, 0, 0.55, -0.12, 0.64, -0.12, 0.03]),
        block(-0.26, 0.22, 0.26, 0.32),
    ],
    'general_danger': [
        (0, [-0.08, -0.17, 0.08, -0.17, 0.04, 0.38, -0.04, 0.38]),
        dot(0, 0.55, 0.08),
    ],
    'bend_left': _BEND,
    'bend_right': mirrored(_BEND),
    'double_bend': [(0.11, [0.12, 0.6, 0.12, 0.4, -0.11, 0.27, -0.11, 0.12, 0.05, -0.08])],
    'uneven_road': [block(-0.42, 0.52, 0.42, 0.62), dot(-0.18, 0.5, 0.12), dot(0.18, 0.5, 0.12)],
    'slippery_road': [
        *moved(_CAR, 0, 0.15, 0.85),
        (0.04, [-0.15, 0.4, 0.1, 0.46, -0.35, 0.6]),
        (0.04, [0.15, 0.4, 0.3, 0.48, 0.05, 0.6]),
    ],
    'road_narrows_right': [
        (0.08, [-0.12, 0, -0.12, 0.6]),
        (0.08, [0.06, 0, 0.06, 0.22, 0.18, 0.38, 0.18, 0.6]),
    ],
    'road_works': [
        dot(0.03, 0.03, 0.058),
        (0.125, [-0.05, 0.14, -0.17, 0.3]),
        (0.065, [-0.32, 0.62, -0.24, 0.46, -0.17, 0.3, -0.06, 0.44, -0.08, 0.62]),
        (0.045, [-0.24, 0.23, -0.19, 0.12, -0.02, 0.14, 0.02, 0.37]),
        (0.03, [-0.27, 0.22, 0.22, 0.5]),
        (0, [0.06, 0.65, 0.2, 0.47, 0.29, 0.39, 0.37, 0.47, 0.5, 0.65]),
    ],
    'traffic_signals': [],
    'pedestrians': moved(WALKER, 0, 0.27),
    'children': [*moved(WALKER, 0.14, 0.32, 0.85), *moved(WALKER, -0.23, 0.42, 0.6)],
    'cyclists': [
        (0.035, arc(-0.22, 0.48, 0.14, 0.14, 0, 360)),
        (0.035, arc(0.22, 0.48, 0.14, 0.14, 0, 360)),
        (0.035, [-0.22, 0.48, -0.12, 0.2, 0.02, 0.48, 0.22, 0.48, 0.1, 0.26, -0.14, 0.26]),
    ],
    'ice': [
        (0.06, np.array([-x, -y, x, y]) + (0, 0.33, 0, 0.33))
        for x, y in ((0, 0.29), (0.25, 0.145), (0.25, -0.145))
    ],
    'wild_animals': [
        (0.15, [-0.08, 0.3, 0.17, 0.42]),
        (0.06, [-0.08, 0.3, -0.11, 0.08, -0.2, 0.12]),
        (0.04, [-0.22, 0.45, -0.27, 0.33, -0.08, 0.33, 0.2, 0.47, 0.4, 0.62]),
    ],
    'uphill': _SLOPE,
    'downhill': mirrored(_SLOPE),
    'roundabout_ahead': [],
    'tunnel': [(0, np.vstack([[(-0.3, 0.63)], arc(0, 0.36, 0.3, 0.3, 180, 360), [(0.3, 0.63)]]))],
}
ARROWS: dict[str, list[Stroke]] = {
    'turn_right': _TURN,
    'turn_left': mirrored(_TURN),
    'ahead_only': [(0.22, [0, 0.68, 0, -0.4])],
    'ahead_or_right': _FORK,
    'ahead_or_left': mirrored(_FORK),
    'keep_right': _KEEP,
    'keep_left': mirrored(_KEEP),
    'roundabout': [],
}
OTHER_ARROWS: dict[str, list[list[Stroke]]] = {
    'turn_right': [_CURVE, _SIDEWAYS],
    'turn_left': [mirrored(_CURVE), mirrored(_SIDEWAYS)],
}
"""Other countries' arrows for the same instruction."""
PERCENT = [dot(0.11, -0.06, 0.04), dot(0.25, 0.06, 0.04), (0.025, [0.24, -0.1, 0.12, 0.1])]
MOTORWAY: list[Stroke] = [
    *(
        stroke
        for flip in (list, mirrored)
        for stroke in flip(
            [
                (0, [0.03, -0.85, 0.13, -0.85, 0.28, -0.3, 0.05, -0.3]),
                (0, [0.06, -0.03, 0.36, -0.03, 0.6, 0.87, 0.1, 0.87]),
                (0, [0.46, -0.2, 0.6, -0.2, 0.64, -0.05, 0.44, -0.05]),
            ]
        )
    ),
    block(-0.86, -0.25, 0.86, -0.17),
]
CAR_FRONT: list[Stroke] = [
    (0.16, [-0.7, 0.2, -0.7, -0.05, 0.7, -0.05, 0.7, 0.2, -0.7, 0.2]),
    block(-0.7, -0.1, 0.7, 0.25),
    (0.08, [-0.66, -0.1, -0.48, -0.56, 0.48, -0.56, 0.66, -0.1]),
    block(-0.68, 0.33, -0.46, 0.6),
    block(0.46, 0.33, 0.68, 0.6),
]


def draw_strokes(canvas: Canvas, strokes: list[Stroke], colour: Colour, weight: float = 1) -> None:
    """Paint a pictogram, with its lines `weight` times as wide."""
    for width, path in strokes:
        if width:
            canvas.line(path, width * weight, colour)
        else:
            canvas.fill(path, colour)
