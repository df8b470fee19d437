"""Turn the buffer of a raw ROS image into BGR pixels."""

from typing import Any

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.errors import FrameError

MAX_SIDE = 8192

# OpenCV names a Bayer pattern by its second row, and ROS by its first.
BAYER = {
    'rggb': cv2.COLOR_BayerBG2BGR,
    'bggr': cv2.COLOR_BayerRG2BGR,
    'gbrg': cv2.COLOR_BayerGR2BGR,
    'grbg': cv2.COLOR_BayerGB2BGR,
}
_LAYOUTS = {
    'bgr': (3, None),
    'rgb': (3, cv2.COLOR_RGB2BGR),
    'bgra': (4, cv2.COLOR_BGRA2BGR),
    'rgba': (4, cv2.COLOR_RGBA2BGR),
    'mono': (1, cv2.COLOR_GRAY2BGR),
    **{f'bayer_{pattern}': (1, code) for pattern, code in BAYER.items()},
}
_ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    # Channels, bytes per channel, and the conversion to BGR.
    **{
        f'{layout}{8 * depth}': (channels, depth, code)
        for layout, (channels, code) in _LAYOUTS.items()
        for depth in (1, 2)
    },
    '8uc1': (1, 1, cv2.COLOR_GRAY2BGR),
    '8uc3': (3, 1, None),
    '8uc4': (4, 1, cv2.COLOR_BGRA2BGR),
    'yuv422': (2, 1, cv2.COLOR_YUV2BGR_UYVY),
    'uyvy': (2, 1, cv2.COLOR_YUV2BGR_UYVY),
    'yuv422_yuy2': (2, 1, cv2.COLOR_YUV2BGR_YUY2),
    'yuyv': (2, 1, cv2.COLOR_YUV2BGR_YUY2),
    'nv12': (1, 1, cv2.COLOR_YUV2BGR_NV12),
    'nv21': (1, 1, cv2.COLOR_YUV2BGR_NV21),
    'nv24': (1, 1, None),
}
DEPTH_ENCODINGS = ('16uc1', '32fc1')
_ROWS_PER_HEIGHT = {'nv12': 1.5, 'nv21': 1.5, 'nv24': 3}
_BT601_TO_BGR = np.array(
    [(1.164, 2.018, 0, -276.9), (1.164, -0.391, -0.813, 135.5), (1.164, 0, 1.596, -222.9)]
)
"""OpenCV uses this for its subsampled YUV formats, and has no code for it at full resolution."""


def decode_raw(message: Any) -> Picture:
    """Decode a `sensor_msgs` Image. A packed bgr8 one gives a view of the message's own buffer."""
    encoding = message.encoding.lower()
    if encoding in DEPTH_ENCODINGS:
        raise FrameError(f'"{message.encoding}" is a depth image; use the colour camera\'s topic')
    if encoding not in _ENCODINGS:
        raise FrameError(f'the encoding "{message.encoding}" is not one of {", ".join(_ENCODINGS)}')
    channels, depth, conversion = _ENCODINGS[encoding]
    rows = _rows(message, encoding)
    if encoding == 'nv24':
        return _from_nv24(rows, int(message.width))
    samples = rows[:, : int(message.width) * channels * depth]
    if depth == 2:
        samples = to_8_bits(
            np.ascontiguousarray(samples).view('>u2' if message.is_bigendian else '<u2')
        )
    if channels == 2:
        conversion = _packed_yuv_conversion(samples, conversion)
    return convert(samples.reshape(len(samples), -1, channels), conversion)


def to_8_bits(samples: Array) -> Array:
    """Keep the top 8 of the bits that are in use. Sensors put 10, 12 or 14 bits into 16."""
    bits = max(int(samples.max()).bit_length(), 8)
    if bits <= 14 and np.ptp(samples.astype(np.uint8)) == 0:
        bits = 16  # The low byte holds nothing, so this is a dark picture that was shifted up.
    return (samples >> (bits + bits % 2 - 8)).astype(np.uint8)


def _rows(message: Any, encoding: str) -> Array:
    """Return the buffer as rows of `step` bytes, or raise FrameError if the header doesn't fit."""
    width, height, step = int(message.width), int(message.height), int(message.step)
    check_size(width, height)
    channels, depth, _ = _ENCODINGS[encoding]
    is_420 = encoding in ('nv12', 'nv21')
    if ((is_420 or channels == 2) and width % 2) or (is_420 and height % 2):
        raise FrameError(f'{encoding} needs an even size, not {width}x{height}')
    rows, row_bytes = int(height * _ROWS_PER_HEIGHT.get(encoding, 1)), width * channels * depth
    if step < row_bytes:
        raise FrameError(
            f'step is {step}, but a row of {width} {encoding} pixels has {row_bytes} bytes'
        )
    data = np.frombuffer(message.data, np.uint8)
    # Drivers round buffers up to whole pages or blocks, but not by a third.
    if not rows * step <= data.size < rows * step * 4 / 3 + 4096:
        raise FrameError(
            f'the buffer has {data.size} bytes, but {width}x{height} {encoding} with step {step} '
            f'needs {rows * step}: does the driver declare the wrong encoding or size?'
        )
    return data[: rows * step].reshape(rows, step)


def _from_nv24(rows: Array, width: int) -> Picture:
    height = len(rows) // 3
    chroma = rows[height:].reshape(height, -1)[:, : 2 * width].reshape(height, width, 2)
    return cv2.transform(np.dstack([rows[:height, :width], chroma]), _BT601_TO_BGR)


def _packed_yuv_conversion(rows: Array, declared: int | None) -> int | None:
    """Return the conversion for the byte order that the picture plainly has, else the declared one.

    ROS's `yuv422` is UYVY, but drivers also use it for YUYV. Read the wrong way round, "U" and "V"
    are the brightness of neighbouring pixels: nearly equal, and widely spread. "Y" is then flat,
    or in a vivid scene striped.
    """
    groups = rows.reshape(len(rows), -1, 4)
    sample = groups[:: len(rows) // 8 + 1, :: groups.shape[1] // 12 + 1].reshape(-1, 4)
    is_uyvy = declared == cv2.COLOR_YUV2BGR_UYVY
    u, y, v, next_y = sample.T[[0, 1, 2, 3] if is_uyvy else [1, 0, 3, 2]].tolist()
    spread = _spread(u)
    if spread < 12 or (u_to_v := _typical_gap(u, v)) > spread / 8:
        return declared
    is_striped = spread > 48 and _typical_gap(y, next_y) > 2 * u_to_v + 6
    if is_striped or spread > 1.5 * _spread(y) + 8:
        return cv2.COLOR_YUV2BGR_YUY2 if is_uyvy else cv2.COLOR_YUV2BGR_UYVY
    return declared


def _typical_gap(first: list[int], second: list[int]) -> int:
    return sorted([abs(a - b) for a, b in zip(first, second, strict=True)])[len(first) // 2]


def _spread(values: list[int]) -> int:
    """Return the range without the outer tenths, so that one vivid thing doesn't count."""
    ordered, outer = sorted(values), len(values) // 10
    return ordered[-1 - outer] - ordered[outer]


def check_size(width: int, height: int) -> None:
    """Raise FrameError for an empty or a huge image."""
    if min(width, height) < 2:  # OpenCV 4.5 fails on single pixels.
        raise FrameError(f'the image is empty or nearly so: {width}x{height}')
    if max(width, height) > MAX_SIDE:
        raise FrameError(f'{width}x{height} is over the limit of {MAX_SIDE} pixels a side')


def convert(pixels: Array, conversion: int | None) -> Picture:
    """Apply one of OpenCV's colour conversions, or none, and return packed pixels."""
    pixels = np.ascontiguousarray(pixels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
