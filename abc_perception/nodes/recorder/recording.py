"""Write messages to a bag as they come, so that neither a slow disk nor a power cut costs much."""

import queue
import shutil
import time
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from abc_perception.errors import FrameError
from abc_perception.frames.bags.parts import holds_bag_files
from abc_perception.frames.bags.types import IMAGE, message_classes, ros2_types
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.frames.decoding import decode_message

SYNC_PERIOD_S = 0.5
"""A power cut loses the messages of about this long, beside any that wait for the disk."""
_MOST_WAITING = 1000
_MOST_WAITING_FRAMES = 15
_JPEG_QUALITY = 90


class DiskFullError(Exception):
    """The recording stopped to leave the disk its reserve."""


def free_bag_path(folder: Path) -> Path:
    """Return the folder if it is new, a numbered twin if it is a bag, and else a place in it."""
    if folder.is_dir() and not holds_bag_files(folder):
        names = (folder / f'run-{number}' for number in count(1))
    else:
        names = (folder if n == 1 else folder.with_name(f'{folder.name}-{n}') for n in count(1))
    return next(name for name in names if not name.exists())


class Recording:
    """`add` never waits. Another thread runs `write`, which compresses raw frames to JPEG."""

    def __init__(self, path: Path, *, min_free_mb: float) -> None:
        """Create the bag, or raise InputError."""
        self.path, self._min_free_mb = path, min_free_mb
        self._bag = BagWriter(path)
        self._waiting: queue.SimpleQueue[tuple[str, int, str, bytes] | None] = queue.SimpleQueue()
        # The steady clock keeps times in order when the board sets its clock during the run.
        self._clock_offset = time.time_ns() - time.monotonic_ns()
        self._frames_added = self._frames_written = 0
        self.written = self.left_out = 0

    def add(self, topic: str, type_name: str, data: bytes) -> None:
        """Take a serialised message. If the disk falls behind, raw frames are left out first."""
        is_raw_frame = type_name == IMAGE
        too_many_frames = self._frames_added - self._frames_written >= _MOST_WAITING_FRAMES
        if (is_raw_frame and too_many_frames) or self._waiting.qsize() >= _MOST_WAITING:
            self.left_out += 1
            return
        self._frames_added += is_raw_frame
        self._waiting.put((topic, time.monotonic_ns() + self._clock_offset, type_name, data))

    def finish(self) -> None:
        """Make `write` return once it has written what is waiting."""
        self._waiting.put(None)

    def write(self) -> None:
        """Write until `finish` is called, and close the bag.

        Raises:
            DiskFullError: after closing the bag, if the free space falls to the reserve.
        """
        with self._bag:
            while (free_mb := shutil.disk_usage(self.path).free / 1e6) > self._min_free_mb:
                is_finished = self._write_for(SYNC_PERIOD_S)
                self._bag.sync()
                if is_finished:
                    return
        raise DiskFullError(f'only {free_mb:.0f} MB of the disk are free')

    def _write_for(self, seconds: float) -> bool:
        """Return whether `finish` was reached."""
        end = time.monotonic() + seconds
        while (remaining := end - time.monotonic()) > 0:
            try:
                item = self._waiting.get(timeout=remaining)
            except queue.Empty:
                break
            if item is None:
                return True
            topic, nanoseconds, type_name, data = item
            if type_name == IMAGE:
                self._bag.write(f'{topic}/compressed', nanoseconds, _as_jpeg(data))
                self._frames_written += 1
            else:
                self._bag.write_serialised(topic, nanoseconds, type_name, data)
            self.written += 1
        return False


def _as_jpeg(data: bytes) -> Any:
    """An undecodable frame becomes an empty one, so that it is a bad frame in the bag too."""
    image: Any = ros2_types().deserialize_cdr(data, IMAGE)
    try:
        picture = decode_message(image)
        jpeg = cv2.imencode('.jpg', picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].ravel()
    except FrameError:
        jpeg = np.empty(0, np.uint8)
    return message_classes().CompressedImage(image.header, 'bgr8; jpeg compressed bgr8', jpeg)
