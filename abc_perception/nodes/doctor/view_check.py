"""Judge one frame of a camera, save what perception sees in it, and find the camera's mounting."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import cv2

from abc_perception.arrays import Picture
from abc_perception.errors import FrameError
from abc_perception.frames.decoding import decode_message
from abc_perception.frames.mounting import ROTATIONS, Mounting
from abc_perception.nodes.doctor.checkup import Finding
from abc_perception.pipeline import Pipeline
from abc_perception.results import LevelResult, Sign
from abc_perception.sim.artwork.signs import STOP, draw_sign
from abc_perception.vision.annotation import annotate
from abc_perception.vision.blindness import is_grey
from abc_perception.wire.health import Severity

_COLOUR_FORMAT = (
    'set the driver to a colour format. usb_cam needs pixel_format: yuyv2rgb, since Humble '
    'compresses its yuyv to grey'
)
_CONVINCING, _MARGIN = 0.8, 0.05
"""Another mounting is suggested if its evidence reaches the first, and leads by the second."""


def check_view(
    pipeline: Pipeline, topic: str, message: Any, mounting: Mounting
) -> Iterator[Finding]:
    """Look at an image message as the node would with this mounting."""
    encoding = getattr(message, 'encoding', None) or getattr(message, 'format', '')
    try:
        original = decode_message(message)
    except FrameError as error:
        fix = 'set the driver to rgb8, yuyv or JPEG'
        yield Finding(Severity.ERROR, 'camera', f'{topic} ({encoding}): {error}', fix)
        return
    picture, levels = mounting.picture(original), []
    try:
        levels = list(pipeline.process(picture))
    except FrameError as error:
        fix = _COLOUR_FORMAT if 'needs colour' in str(error) else 'look at the saved picture'
        yield Finding(Severity.ERROR, 'camera', f'{topic} ({encoding}): {error}', fix)
    else:
        size = f'{original.shape[1]}x{original.shape[0]}'
        yield Finding(Severity.OK, 'camera', f'{topic} is {size} {encoding}')
        if is_grey(picture):
            text = 'the frames are grey, and signs are found less surely than in colour'
            yield Finding(
                Severity.WARN, 'colour', text, f'if the camera has colour, {_COLOUR_FORMAT}'
            )
        if pipeline.bundle.rejects_background:
            yield check_mounting(pipeline, original, mounting)
    yield _save(picture, levels)


def check_mounting(pipeline: Pipeline, original: Picture, current: Mounting) -> Finding:
    """Try every rotation, with and without swapped colours, and name one that finds more."""
    others = [Mounting(rotate, swap) for swap in (False, True) for rotate in ROTATIONS]
    found = {
        m: _best_sign(pipeline, m.picture(original)) for m in dict.fromkeys([current, *others])
    }
    most = max(evidence for evidence, _ in found.values())
    best = next(m for m, (evidence, _) in found.items() if evidence >= most - _MARGIN)
    if best != current and most >= _CONVINCING:
        swap = str(best.swap_red_blue).lower()
        options = f'--rotate {best.rotate}' + ' --swap-red-blue' * best.swap_red_blue
        return Finding(
            Severity.WARN,
            'mounting',
            f'"{found[best][1]}" is seen best with rotate: {best.rotate}, swap_red_blue: {swap}',
            f'if that sign is in view, set both in your params_file. Check with `doctor {options}`',
        )
    if label := found[current][1]:
        return Finding(Severity.OK, 'mounting', f'"{label}" is in view')
    return Finding(Severity.OK, 'mounting', 'not checked: hold a stop sign in view for that')


def _best_sign(pipeline: Pipeline, picture: Picture) -> tuple[float, str]:
    """Return the strongest evidence that the picture is upright, and the label of its sign."""
    try:
        *_, finest = pipeline.process(picture)
    except FrameError:
        return 0, ''
    named = [sign for sign in finest.signs if sign.class_id >= 0]
    return max(((_evidence(sign, picture), sign.label) for sign in named), default=(0, ''))


def _evidence(sign: Sign, picture: Picture) -> float:
    """Rank a stop sign above all others, since turned arrows and triangles are other valid signs.

    A model that also reads grey frames may know a sign in the wrong colours, but none that is
    urgent is blue.
    """
    x1, y1, x2, y2 = sign.box
    blue, _, red, _ = cv2.mean(picture[y1:y2, x1:x2])
    doubt = 0.5 if sign.urgent and blue > 1.2 * red else 1
    if sign.label == 'stop':
        return doubt * (1.2 + _lettering_match(picture[y1:y2, x1:x2]))
    return doubt * sign.confidence


def _lettering_match(crop: Picture) -> float:
    """Correlate a stop sign with an upright word STOP. The model knows one upside down as well."""
    green = cv2.resize(crop[..., 1], (48, 48), interpolation=cv2.INTER_AREA)
    word = draw_sign(STOP, size=128)[40:88, 14:114, 1].astype(green.dtype)
    sizes = product(range(28, 47, 2), range(13, 23, 3))
    words = (cv2.resize(word, size, interpolation=cv2.INTER_AREA) for size in sizes)
    return max(float(cv2.matchTemplate(green, w, cv2.TM_CCOEFF_NORMED).max()) for w in words)


def _save(picture: Picture, levels: Sequence[LevelResult]) -> Finding:
    path = Path(time.strftime('abc-doctor-%Y%m%d-%H%M%S.png')).absolute()
    try:
        path.write_bytes(
            cv2.imencode('.png', annotate(picture, levels, every_level=True))[1].tobytes()
        )
    except OSError as error:
        fix = 'run doctor in a folder that you may write to'
        return Finding(Severity.WARN, 'picture', f'not saved: {error}', fix)
    return Finding(Severity.OK, 'picture', str(path))
