"""Turn ROS images and picture files into BGR pixels, or say why that can't be done.

Messages are read by their attributes, so those of rclpy and of rosbags both work.
"""

import io
import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from abc_perception.arrays import Array, Picture
from abc_perception.errors import FrameError

MAX_SIDE = 8192

# OpenCV names a Bayer pattern by its second row, and ROS by its first.
_BAYER = {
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
    **{f'bayer_{pattern}': (1, code) for pattern, code in _BAYER.items()},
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
}
_DEPTH = ('16uc1', '32fc1')


def decode_message(message: Any) -> Picture:
    """Decode a `sensor_msgs` Image or CompressedImage."""
    if hasattr(message, 'format'):
        return decode_compressed(message.data, message.format)
    return _decode_raw(message)


def read_picture(path: Path) -> Picture:
    """Read a picture file, upright if it has an EXIF orientation."""
    try:
        return decode_compressed(path.read_bytes())
    except (OSError, FrameError) as error:
        raise FrameError(f'{path}: {error}') from error


def decode_compressed(data: Any, ros_format: str = '') -> Picture:
    """Decode JPEG, PNG and the like. `ros_format` is e.g. "rgb8; jpeg compressed bgr8"."""
    ros_format = ros_format.lower()
    if 'compresseddepth' in ros_format or ros_format.startswith(_DEPTH):
        raise FrameError(f'"{ros_format}" is a depth image; use the colour camera\'s topic')
    content = bytes(data)
    _check_container(content)
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_ANYCOLOR)
    if pixels is None:
        raise FrameError('the compressed image is corrupt')
    if pixels.ndim == 2:
        pattern = re.search(f'bayer_({"|".join(_BAYER)})', ros_format)
        return _convert(pixels, _BAYER[pattern[1]] if pattern else cv2.COLOR_GRAY2BGR)
    return _convert(pixels, cv2.COLOR_RGB2BGR if 'compressed rgb' in ros_format else None)


def _check_container(content: bytes) -> None:
    """Refuse what OpenCV would spend gigabytes on, or would fill in with grey."""
    stream = io.BytesIO(content)
    try:
        with Image.open(stream) as header:
            _check_size(*header.size)
            is_jpeg = header.format in ('JPEG', 'MPO')
    except Image.DecompressionBombError as error:
        raise FrameError(f'the image is over the limit of {MAX_SIDE} pixels a side') from error
    except FrameError:
        raise
    except (OSError, ValueError) as error:
        raise FrameError(
            f'these {len(content)} bytes are no intact JPEG, PNG or other image'
        ) from error
    if is_jpeg and content.rfind(b'\xff\xd9', stream.tell()) < 0:
        raise FrameError('the JPEG image is cut short')


def _decode_raw(message: Any) -> Picture:
    encoding, width, height = message.encoding.lower(), int(message.width), int(message.height)
    if encoding in _DEPTH:
        raise FrameError(f'"{message.encoding}" is a depth image; use the colour camera\'s topic')
    if encoding not in _ENCODINGS:
        raise FrameError(f'the encoding "{message.encoding}" is not one of {", ".join(_ENCODINGS)}')
    _check_size(width, height)
    channels, depth, conversion = _ENCODINGS[encoding]
    planar = encoding.startswith('nv')
    if ((planar or channels == 2) and width % 2) or (planar and height % 2):
        raise FrameError(f'{encoding} needs an even size, not {width}x{height}')

    rows, row_bytes, step = (
        height * 3 // 2 if planar else height,
        width * channels * depth,
        int(message.step),
    )
    if step < row_bytes:
        raise FrameError(
            f'step is {step}, but a row of {width} {encoding} pixels has {row_bytes} bytes'
        )
    data = np.frombuffer(message.data, np.uint8)
    if data.size < rows * step:
        raise FrameError(
            f'the buffer has {data.size} bytes, but {width}x{height} {encoding} '
            f'with step {step} needs {rows * step}'
        )
    samples = data[: rows * step].reshape(rows, step)[:, :row_bytes]
    if depth == 2:
        samples = samples[:, 0 if message.is_bigendian else 1 :: 2]
    return _convert(samples.reshape(rows, width, channels), conversion)


def _check_size(width: int, height: int) -> None:
    if min(width, height) < 2:  # OpenCV 4.5 fails on single pixels.
        raise FrameError(f'the image is empty, or all but: {width}x{height}')
    if max(width, height) > MAX_SIDE:
        raise FrameError(f'{width}x{height} is over the limit of {MAX_SIDE} pixels a side')


def _convert(pixels: Array, conversion: int | None) -> Picture:
    pixels = np.ascontiguousarray(pixels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
