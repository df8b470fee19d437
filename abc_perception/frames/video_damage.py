"""Notice that a video file was read only in part. OpenCV ends one as if nothing were wrong."""

from pathlib import Path

import cv2

from abc_perception.frames.sources import Frame

_COUNTED_IN_HEADER = ('.avi', '.mp4', '.m4v', '.mov')
"""For other containers, OpenCV estimates the number of frames from the duration."""
_SPARE_FRAMES = 2
"""A video that was trimmed without re-encoding may count frames that it never shows."""
_SPARE_SECONDS = 0.5
"""A sound track may outlast the pictures."""


def video_damage(path: Path, last: Frame | None) -> str | None:
    """Describe what is missing after a source's last frame, if the source is a video file."""
    if last is None or last.pixels is None or not path.is_file():
        return None
    frames_read = last.number + 1
    capture = cv2.VideoCapture(str(path.absolute()))
    try:
        stated, rate = capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
        if path.suffix.lower() in _COUNTED_IN_HEADER:
            if stated <= 0:
                return f'{path} was never finished, so its end may be missing'
            is_whole = frames_read + _SPARE_FRAMES >= stated
        else:
            is_whole = frames_read >= stated or _end_time(capture) + _SPARE_SECONDS >= stated / rate
    finally:
        capture.release()
    if is_whole:
        return None
    return f'{path} is cut or damaged: {frames_read} of its {stated:.0f} frames could be read'


def _end_time(capture: cv2.VideoCapture) -> float:
    """Return the last frame's time, which holds even where the frame rate varies."""
    seconds = 0.0
    while capture.grab():
        seconds = max(seconds, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    return seconds
