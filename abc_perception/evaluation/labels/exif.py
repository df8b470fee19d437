"""Follow a photo's EXIF orientation, which some labelling tools obey and others ignore."""

from dataclasses import replace
from pathlib import Path

from PIL import Image

from abc_perception.evaluation.labels.formats.shapes import box_around
from abc_perception.evaluation.labels.truth import TrueSign

UPRIGHT = 1
_ORIENTATION_TAG = 0x0112
_MIRRORED_AXES = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}
"""The orientations that swap x and y, and whether each then mirrors x and y."""


def stored_orientation(file: Path) -> tuple[int, tuple[int, int]]:
    """Return a picture's EXIF orientation, and its width and height before it is turned."""
    try:
        with Image.open(file) as header:
            exif = header.getexif() if 'exif' in header.info else {}
            return exif.get(_ORIENTATION_TAG) or UPRIGHT, header.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return UPRIGHT, (0, 0)  # Decoding the picture reports the fault.


def turned_upright(sign: TrueSign, orientation: int, stored: tuple[int, int]) -> TrueSign | None:
    """Return the sign on the upright picture, or None if nothing shows which way it was drawn."""
    if not (sign.box and sign.labelled_size and orientation in _MIRRORED_AXES):
        return None
    width, height = sign.labelled_size
    if width == height:
        return None
    if (width > height) != (stored[0] > stored[1]):
        return sign
    mirror_x, mirror_y = _MIRRORED_AXES[orientation]
    box = box_around(
        (height - y if mirror_x else y, width - x if mirror_y else x)
        for x, y in (sign.box[:2], sign.box[2:])
    )
    return replace(sign, box=box, labelled_size=(height, width))
