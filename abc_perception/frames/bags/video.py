"""Decode the topics of a bag that hold a video stream, such as H.264, into plain images."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from abc_perception.frames.bags.parts import BagError
from abc_perception.frames.bags.record import Record
from abc_perception.frames.bags.types import (
    COMPRESSED_IMAGE,
    FFMPEG_PACKET,
    FOXGLOVE_VIDEO,
    message_classes,
)

VIDEO_TYPES = (FOXGLOVE_VIDEO, FFMPEG_PACKET)
_CODECS = {'h264': r'264|avc', 'hevc': r'265|hevc', 'vp9': r'vp9', 'av1': r'av1'}
_MOST_PENDING = 64
"""No codec holds back more pictures than this."""


def video_codec(message: Any) -> str | None:
    """Return FFmpeg's name for the message's codec, or None if it is no packet of a video."""
    type_name = getattr(message, '__msgtype__', '')
    if type_name not in (COMPRESSED_IMAGE, *VIDEO_TYPES):
        return None
    stated = (message.encoding if type_name == FFMPEG_PACKET else message.format).lower()
    codec = next((name for name, pattern in _CODECS.items() if re.search(pattern, stated)), None)
    return codec or (stated if type_name in VIDEO_TYPES else None)


class VideoDecoder:
    """Turns one topic's packets into records of `sensor_msgs/Image`."""

    def __init__(self, topic: str, codec: str) -> None:
        try:
            import av
        except ImportError as error:
            raise BagError(
                f'{topic} is {codec} video, which needs PyAV. '
                f'Run: {sys.executable} -m pip install av'
            ) from error
        try:
            self._context: Any = av.CodecContext.create(codec, 'r')
        except ValueError as error:
            raise BagError(f'{topic} is video in the unknown format "{codec}"') from error
        # Some drivers send the stream's parameters, or one slice, as a message of its own.
        self._context.options = {'flags2': '+chunks'}
        self._context.thread_count = 1
        self._av = av
        self._pending: dict[int, Record] = {}
        self._count = self._time = 0
        self.first_picture: int | None = None
        """How many packets came before the first key frame. None if there has been none."""
        self.damaged = 0
        """How many packets since then were undecodable, or gave a faulty picture."""

    def decode(self, record: Record) -> Iterator[Record]:
        """Yield the pictures that this packet completes."""
        if not len(record.message.data):  # FFmpeg would take it for the end of the stream.
            return
        packet = self._av.Packet(record.message.data.tobytes())
        packet.pts = self._count
        self._pending[self._count] = record
        self._pending.pop(self._count - _MOST_PENDING, None)
        self._count += 1
        yield from self._pictures(packet)

    def flush(self) -> Iterator[Record]:
        """Yield the pictures that the codec still holds."""
        return self._pictures(None)

    def _pictures(self, packet: Any) -> Iterator[Record]:
        try:
            pictures = self._context.decode(packet)
        except self._av.FFmpegError:
            pictures = []
            self.damaged += self.first_picture is not None
        for picture in pictures:
            index = picture.pts if picture.pts in self._pending else self._count - 1
            if self.first_picture is None:
                self.first_picture = index
            self.damaged += picture.is_corrupt
            record = self._pending[index]
            self._time = max(self._time, record.time)  # B-frames are sent out of order.
            pixels = picture.to_ndarray(format='bgr24')
            yield Record(record.topic, self._time, _image(record.message, pixels))


def _image(packet: Any, pixels: Any) -> Any:
    types, (height, width) = message_classes(), pixels.shape[:2]
    header = getattr(packet, 'header', None) or types.Header(packet.timestamp, packet.frame_id)
    return types.Image(header, height, width, 'bgr8', 0, 3 * width, pixels.ravel())
