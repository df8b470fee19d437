"""Decode a network stream or a named pipe, with PyAV.

OpenCV can't serve here. apt's build holds one frame back for each core of the board, and no build
tells a stream's own times from those that FFmpeg makes up for it.
"""

import os
import select
import time
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import Any

from abc_perception.arrays import Picture
from abc_perception.errors import InputError, explain_import_error
from abc_perception.frames.addresses import is_url

PATIENCE_S = 5.0
"""How long a stream may take to open, and to give each frame."""
_OPTIONS = {'analyzeduration': '200000', 'fpsprobesize': '0'}
"""Frames grow old while FFmpeg studies the stream, so it gets 0.2 s for that."""
_RTSP_OPTIONS = {'rtsp_flags': 'prefer_tcp'}


def stream_pictures(address: str) -> Generator[tuple[Picture, float | None], None, None]:
    """Yield each picture with its seconds on the stream's clock, if any, until the stream fails."""
    try:
        import av
    except ImportError as error:
        raise InputError(explain_import_error(error)) from error

    # FFmpeg's errors quote the whole address, which may hold a password.
    with ExitStack() as stack, suppress(av.FFmpegError, OSError):
        if is_url(address):
            options = _OPTIONS | (_RTSP_OPTIONS if address.lower().startswith('rtsp') else {})
            container = av.open(address, container_options=options, timeout=PATIENCE_S)
        else:
            pipe = os.open(address, os.O_RDONLY | os.O_NONBLOCK)
            stack.callback(os.close, pipe)
            if not select.select([pipe], [], [], PATIENCE_S)[0]:
                return
            container = av.open(
                f'pipe:{pipe}', container_options=_OPTIONS, timeout=(PATIENCE_S, None)
            )
            os.set_blocking(pipe, True)  # Closing the pipe in a pause would end its writer.
        stack.enter_context(container)
        if container.streams.video:
            yield from _decode(av, container)


def _decode(av: Any, container: Any) -> Generator[tuple[Picture, float | None], None, None]:
    form, video = container.format, container.streams.video[0]
    has_clock = not (
        form.flags & av.format.Flags.no_timestamps.value or form.name.endswith('_pipe')
    )
    video.codec_context.thread_count = 1  # Each further thread would hold one more frame back.
    converter, give_up = av.video.reformatter.VideoReformatter(), time.monotonic() + PATIENCE_S
    for packet in container.demux(video):
        with suppress(av.InvalidDataError):  # A stream that is joined between two key frames.
            for frame in packet.decode():
                picture = converter.reformat(frame, format='bgr24', threads=1).to_ndarray()
                yield picture, frame.time if has_clock else None
                give_up = float('inf')
        if time.monotonic() > give_up:
            return
