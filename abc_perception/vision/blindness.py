"""Refuse frames in which finding no sign would mean nothing."""

import cv2

from abc_perception.arrays import Picture
from abc_perception.errors import FrameError
from abc_perception.vision.proposer import SMALLEST_FRAME, halve

_LEAST_DETAIL = 5
"""Grey levels by which some patch must differ from its surroundings."""


def check_searchable(frame: Picture, *, needs_colour: bool = True) -> None:
    """Raise FrameError for a frame that is too small, or comes from a mono camera."""
    height, width = frame.shape[:2]
    if min(width, height) < SMALLEST_FRAME:
        raise FrameError(f'{width}x{height} is too small: the least is {SMALLEST_FRAME} a side')
    # One row settles nearly every frame. The wider look finds a lone sign on a grey ground.
    samples = frame[height // 2, ::16], frame[::4, ::4]
    if needs_colour and all(
        pixels[..., 0].tobytes() == pixels[..., 2].tobytes() for pixels in samples
    ):
        check_has_features(frame)
        raise FrameError('the frame is grey, but the model needs colour to find signs')


def check_has_features(frame: Picture) -> None:
    """Raise FrameError if the frame is flat or only glows, as behind a lens cap or a finger.

    Each patch of the thumbnail averages 64 samples, which takes out sensor noise.
    """
    samples = cv2.resize(frame, (160, 120), interpolation=cv2.INTER_NEAREST)
    patches = halve(halve(halve(samples)))
    detail = cv2.absdiff(patches, cv2.blur(patches, (3, 3)))[1:-1, 1:-1]
    if detail.max() < _LEAST_DETAIL:
        raise FrameError('the frame is featureless: is the lens covered, or the room dark?')
