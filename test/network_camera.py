"""A camera on loopback that serves one client."""

import socket
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

import av
import numpy as np

RATE_HZ = 30
H264 = 'libx264', 'yuv420p', {'preset': 'ultrafast', 'tune': 'zerolatency'}
JPEG = 'mjpeg', 'yuvj420p', {'qmax': '3'}
CODECS = {
    'yuv4mpegpipe': ('rawvideo', 'yuv420p', {}),
    'mpjpeg': JPEG,
    'image2pipe': ('png', 'rgb24', {}),
}
HTTP_HEADER = b'HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=ffmpeg\r\n\r\n'


class NetworkCamera:
    """Films a picture in real time, and sends at most `speed` seconds of it in a second."""

    def __init__(self, picture, form='yuv4mpegpipe', *, speed=10, frames=10**6, stays_open=False):
        self.speed, self.has_hung_up = speed, False
        self._picture, self._form, self._frames = picture, form, frames
        self._stays_open, self._closed = stays_open, threading.Event()
        self._server = socket.create_server(('127.0.0.1', 0))
        scheme = 'http' if form == 'mpjpeg' else 'tcp'
        self.address = f'{scheme}://127.0.0.1:{self._server.getsockname()[1]}'
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.close()

    def _serve(self):
        with suppress(OSError, av.FFmpegError), self._server.accept()[0] as connection:
            self._server.close()
            if self._form == 'mpjpeg':
                connection.recv(4096)
                connection.sendall(HTTP_HEADER)

            def write(data):
                with suppress(OSError):
                    connection.sendall(data)

            options = {'flush_packets': '1'}
            with av.open(SimpleNamespace(write=write), 'w', self._form, options) as output:
                self._film(output)
                self._closed.wait(30 * self._stays_open)
                self.has_hung_up = True

    def _film(self, output):
        codec, pixel_format, options = CODECS.get(self._form, H264)
        stream = output.add_stream(codec, rate=RATE_HZ, options=options)
        stream.codec_context.height, stream.codec_context.width = self._picture.shape[:2]
        stream.codec_context.pix_fmt, start = pixel_format, time.monotonic()
        due, picture = start, self._picture.copy()
        for number in range(self._frames):
            due = max(due + 1 / RATE_HZ / self.speed, start + number / RATE_HZ)
            if self._closed.wait(due - time.monotonic()):
                return
            picture[:16, :16] = np.uint8(number % 8 * 32)  # No two frames in a row are the same.
            output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, 'bgr24')))
