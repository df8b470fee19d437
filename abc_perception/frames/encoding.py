"""Turn a frame back into the bytes of a picture file."""

import cv2

from abc_perception.arrays import Picture
from abc_perception.frames.mounting import UPRIGHT
from abc_perception.frames.sources import Frame

_JPEG_START = b'\xff\xd8'
_EXIF_MARK = b'Exif\0\0'


def as_picture_file(frame: Frame, picture: Picture, *, lossless: bool) -> tuple[str, bytes]:
    """Return the suffix and content of a file that every tool shows as `picture`.

    A JPEG file is passed on as it is, unless it was corrected or may be turned by its EXIF data.
    """
    if frame.file and frame.mounting == UPRIGHT:
        content = frame.file.read_bytes()
        if content.startswith(_JPEG_START) and _EXIF_MARK not in content:
            return '.jpg', content
    suffix = '.png' if lossless else '.jpg'
    return suffix, cv2.imencode(suffix, picture)[1].tobytes()
