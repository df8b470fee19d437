"""Notice frames in which signs are hard or impossible to see."""

import cv2

from abc_perception.arrays import Picture

_LEAST_DETAIL = 5
"""Grey levels by which some patch must differ from its surroundings."""


def is_featureless(frame: Picture) -> bool:
    """Whether the frame is flat or only glows, as behind a lens cap or a finger.

    Each patch of the thumbnail averages 64 samples, which takes out sensor noise.
    """
    samples = cv2.resize(frame, (160, 120), interpolation=cv2.INTER_NEAREST)
    patches = cv2.resize(samples, (20, 15), interpolation=cv2.INTER_AREA)
    detail = cv2.absdiff(patches, cv2.blur(patches, (3, 3)))[1:-1, 1:-1]
    return bool(detail.max() < _LEAST_DETAIL)


def lacks_colour(frame: Picture) -> bool:
    """Whether the frame comes from a mono camera."""
    # The sparse look settles nearly every frame. The dense one finds a lone sign on a grey ground.
    return all(
        (pixels[..., 0] == pixels[..., 2]).all() for pixels in (frame[::32, ::32], frame[::4, ::4])
    )
