"""Draw a frame's results onto a copy of it."""

import math
from collections.abc import Sequence

import cv2

from abc_perception.arrays import Picture
from abc_perception.results import LevelResult

_URGENT, _ROUTINE, _TEXT = (40, 40, 220), (60, 140, 30), (255, 255, 255)
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.45


def annotate(
    frame: Picture, levels: Sequence[LevelResult], *, max_width: int | None = None
) -> Picture:
    """Box each sign, red if level 1 called it urgent, and name it by the finest level given."""
    scale = min(max_width / frame.shape[1], 1) if max_width else 1
    size = round(frame.shape[1] * scale), max(round(frame.shape[0] * scale), 1)
    picture = cv2.resize(frame, size)
    taken: list[tuple[int, int, int]] = []
    for coarse, fine in zip(levels[0].signs, levels[-1].signs, strict=True):
        x1, y1, x2, y2 = (round(value * scale) for value in fine.box)
        colour = _URGENT if coarse.urgent else _ROUTINE
        cv2.rectangle(picture, (x1 - 2, y1 - 2), (x2 + 1, y2 + 1), colour, 2)
        text = f'{fine.label} {fine.confidence:.2f}'
        text += '' if math.isnan(fine.distance) else f' {fine.distance:.2f} m'
        width = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0] + 6
        x, y = max(min(x1 - 3, size[0] - width), 0), max(y1 - 21, 0)
        if any(abs(y - top) < 18 and x < right and left < x + width for left, right, top in taken):
            y = y2 + 3
        taken.append((x, x + width, y))
        cv2.rectangle(picture, (x, y), (x + width, y + 18), colour, cv2.FILLED)
        cv2.putText(picture, text, (x + 3, y + 14), _FONT, _FONT_SCALE, _TEXT, 1, cv2.LINE_AA)
    return picture
