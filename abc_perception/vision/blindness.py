"""Refuse frames in which finding no sign would mean nothing.

Detail is measured as curvature, the second difference of neighbouring samples, because a smooth
glow or shading has none. `abc-perception blindness` measures how well the limits here work.
"""

from collections.abc import Sequence
from operator import sub

import cv2
import numpy as np

from abc_perception.arrays import Array, Box, Picture
from abc_perception.errors import FrameError

_SMALLEST_SIDE = 24
_THUMBNAIL = 160, 120
_PATCH = 4
"""The side of a patch, in pixels of the thumbnail. Averaging over it takes out sensor noise."""

_WHITE, _MAX_WHITE_SHARE = 240, 0.55
_MAX_GRAIN_TO_CONTRAST = 1.5
"""Real scenes stay under 0.8, and static is above 2.5."""
_CARPET_GRAIN = 15
_MIN_DETAIL, _MAX_BLANK_SHARE = 3, 0.83
_MIN_SHARPNESS, _MIN_SHARPNESS_IF_SMALL = 0.19, 0.14
"""The strongest edges' curvature between pixels, over that between patches. Real frames stay above
0.35. Motion blur can bring a small frame far lower, since the thumbnail shrinks it less."""
_MIN_CHROMA_RANGE = 12
_OVERVIEW_STEP = 3 * 37

_ROWS = _PIECES = 12


def check_size(frame: Picture) -> None:
    """Raise FrameError for a frame that is too small to search."""
    height, width, _ = frame.shape
    if min(width, height) < _SMALLEST_SIDE:
        raise FrameError(f'{width}x{height} is too small: the least is {_SMALLEST_SIDE} a side')


def check_colour(frame: Picture, overview: Picture | None = None) -> None:
    """Raise FrameError for a grey frame, which a model that needs colour can't search."""
    if is_grey(frame, overview):
        check_has_features(frame)
        raise FrameError(
            'the frame is grey, but the model needs colour to find signs and lights. On a track '
            'with no traffic lights, set has_lights to false, or give --no-lights'
        )


def is_grey(frame: Picture, overview: Picture | None = None) -> bool:
    """Whether the frame has no colours but for noise and a slight, even tint.

    A few pixels of an `overview`, the frame shrunk by 4 or more, settle most frames at once.
    """
    if overview is not None:
        pixels = overview.tobytes()
        red_over_blue = set(map(sub, pixels[2::_OVERVIEW_STEP], pixels[::_OVERVIEW_STEP]))
        if max(red_over_blue) - min(red_over_blue) > 2.5 * _MIN_CHROMA_RANGE:
            return False
    blue, green, red = cv2.split(_patches(_thumbnail(frame)).astype(np.int16))
    return all(
        np.ptp(chroma) < _MIN_CHROMA_RANGE and abs(chroma.mean()) < 2 * _MIN_CHROMA_RANGE
        for chroma in (red - blue, red - green)
    )


def check_has_features(frame: Picture, signs: Sequence[Box] = ()) -> None:
    """Raise FrameError if the frame is blown out, static, mostly covered or far out of focus.

    The `signs` that were found in it prove that the camera sees. But too much light can wipe out
    one sign and leave another.
    """
    if _is_plainly_clear(frame):
        return
    thumbnail = _thumbnail(frame)
    if _is_blown_out(thumbnail, np.reshape(signs, (-1, 4)) / (frame.shape[1::-1] * 2)):
        raise FrameError('the frame is blown out: shorten the exposure, or shade the lens')
    if signs:
        return

    pixels = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY).astype(np.float32)
    patches = _patches(pixels)
    fine, coarse = _curvatures(pixels), _curvatures(patches)
    grain = _nth_highest(cv2.max(*fine)[::3, ::3], 0.5)
    if grain > _CARPET_GRAIN and _is_surface(thumbnail):
        return
    if grain > 2 * _MIN_DETAIL and grain > _MAX_GRAIN_TO_CONTRAST * patches.std():
        raise FrameError(
            'the frame is featureless noise: is the cable loose, the lens covered, or the '
            'encoding declared wrongly?'
        )
    inner = patches[1:-1, 1:-1]
    is_blank = (cv2.max(*coarse) <= max(_MIN_DETAIL, 0.8 * grain)) | (inner < 0.05 * inner.max())
    if _covered_share(is_blank, inner) > _MAX_BLANK_SHARE:
        raise FrameError('the frame is mostly featureless: is the lens covered, or the room dark?')
    is_small = max(frame.shape) <= 2 * _THUMBNAIL[0]
    if _sharpness(fine, coarse, grain) < (_MIN_SHARPNESS_IF_SMALL if is_small else _MIN_SHARPNESS):
        raise FrameError('the frame is far out of focus: turn or clean the lens')


def _is_blown_out(thumbnail: Picture, boxes: Array) -> bool:
    """Signs on white paper are not: they hold most of what isn't white. Boxes are in shares."""
    is_dark = thumbnail[..., 1] < _WHITE
    dark = np.count_nonzero(is_dark)
    for x1, y1, x2, y2 in (boxes * (thumbnail.shape[1::-1] * 2)).clip(0).round().astype(int):
        is_dark[y1:y2, x1:x2] = False
    is_mostly_white = dark < (1 - _MAX_WHITE_SHARE) * is_dark.size
    return bool(is_mostly_white and np.count_nonzero(is_dark) >= 0.25 * dark)


def _is_surface(thumbnail: Picture) -> bool:
    """Whether the grain is that of a lit, coloured thing, such as a carpet.

    Its colours get lighter and darker together. In static they vary apart, or there are none.
    """
    colours = thumbnail.reshape(-1, 3).astype(np.float32)
    mean, spread = colours.mean(axis=0), colours.std(axis=0)
    is_shared = colours.sum(axis=1).std() > 0.9 * spread.sum()
    return bool(is_shared and np.ptp(mean) > _MIN_CHROMA_RANGE / 2 and mean[1] > 40)


def _is_plainly_clear(frame: Picture) -> bool:
    """Pass most good frames on a dozen rows, to keep the full check off the way to level 1.

    The rows are cut into pieces. More of them than a 90% cover leaves must stand out from the quiet
    ones, which rules out static too. Two must hold an edge too sharp for a lens out of focus.
    """
    rows = _sample_rows(frame)[..., 1].astype(np.int16)
    length = (rows.shape[1] - 2) // _PIECES
    slopes = rows[:, 1 : length * _PIECES + 2] - rows[:, : length * _PIECES + 1]
    pieces = sorted(abs(slopes[:, 1:] - slopes[:, :-1]).reshape(-1, length).max(axis=1).tolist())
    noise = 2 * pieces[len(pieces) // 5]
    black, *_, white = np.bincount(rows.ravel() >> 4, minlength=16).tolist()
    return bool(
        pieces[int(0.82 * len(pieces))] > noise + _MIN_DETAIL
        and pieces[-2] > noise + 25
        and black < 0.75 * rows.size
        and white < 0.4 * rows.size
    )


def _sample_rows(frame: Picture) -> Picture:
    height, width = frame.shape[:2]
    return frame[height // (2 * _ROWS) :: height // _ROWS, :: max(width // _THUMBNAIL[0], 1)]


def _thumbnail(frame: Picture) -> Picture:
    """Shrink the frame. A small one is not enlarged, which would look like blur."""
    width, height = min(frame.shape[1], _THUMBNAIL[0]), min(frame.shape[0], _THUMBNAIL[1])
    return cv2.resize(frame, (width, height))


def _patches(thumbnail: Array) -> Array:
    size = thumbnail.shape[1] // _PATCH, thumbnail.shape[0] // _PATCH
    return cv2.resize(thumbnail, size, interpolation=cv2.INTER_AREA)


def _curvatures(grey: Array) -> tuple[Array, Array]:
    """Return the sizes of the second differences across and down, without the border."""
    twice = 2 * grey[1:-1, 1:-1]
    across = cv2.absdiff(grey[1:-1, 2:] + grey[1:-1, :-2], twice)
    return across, cv2.absdiff(grey[2:, 1:-1] + grey[:-2, 1:-1], twice)


def _sharpness(fine: tuple[Array, Array], coarse: tuple[Array, Array], grain: float) -> float:
    """Judge by the sharper direction, because motion blurs only one."""
    contrasts = [_nth_highest(curvature, 0.005) for curvature in coarse]
    floor = max(max(contrasts) / 4, 1)
    return max(
        (_nth_highest(curvature, 0.001) - 3 * grain) / max(contrast, floor)
        for curvature, contrast in zip(fine, contrasts, strict=True)
    )


def _nth_highest(values: Array, share: float) -> float:
    """Return the value that this share of the values exceed. `np.quantile` takes far longer."""
    rank = -1 - int(share * values.size)
    return float(np.partition(values, rank, axis=None)[rank])


def _covered_share(is_blank: Array, brightness: Array) -> float:
    """Return the share of the largest blank region, and of the second if it is as bright.

    A cover is one region, or two beside a slit. A plain wall and a plain floor differ, and lane
    lines cut a floor into more.
    """
    labels: Array = cv2.connectedComponents(is_blank.view(np.uint8), connectivity=4)[1].ravel()
    areas = np.bincount(labels, minlength=3)[1:]
    means = np.bincount(labels, brightness.ravel(), minlength=3)[1:] / areas.clip(min=1)
    second, first = areas.argsort()[-2:]
    is_alike = abs(means[first] - means[second]) < _MIN_DETAIL
    return float((areas[first] + is_alike * areas[second]) / labels.size)
