import struct
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abc_perception.errors import FrameError
from abc_perception.frames.decoding import decode_compressed, decode_message
from drawn import stop_frame

PATTERNS = ('rggb', 'bggr', 'gbrg', 'grbg')
ORDERS = {'bgr': [0, 1, 2], 'rgb': [2, 1, 0], 'bgra': [0, 1, 2, 0], 'rgba': [2, 1, 0, 1]}
COLOUR = [
    *(f'{order}{bits}' for order in ORDERS for bits in (8, 16)),
    *(f'bayer_{pattern}8' for pattern in PATTERNS),
    *('8UC3', 'yuv422', 'uyvy', 'yuv422_yuy2', 'yuyv', 'nv12', 'nv21', 'nv24'),
]


def mosaic(picture, pattern):
    samples = np.empty(picture.shape[:2], np.uint8)
    for place, colour in enumerate(pattern):
        row, column = divmod(place, 2)
        samples[row::2, column::2] = picture[row::2, column::2, 'bgr'.index(colour)]
    return samples


def rows_of(picture, encoding, big_endian):
    height, width = picture.shape[:2]
    if encoding.startswith('bayer'):
        return mosaic(picture, encoding[6:10])
    if encoding == 'nv24':
        large = cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
        planes = cv2.cvtColor(large, cv2.COLOR_BGR2YUV_I420)
        chroma = np.dstack(planes[2 * height :].reshape(2, height, width))
        return planes[: 2 * height : 2, ::2], chroma.reshape(height, -1)
    if encoding[0] in 'yun':
        planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
        luma, (u, v) = planes[:height], planes[height:].reshape(2, height // 2, width // 2)
        chroma = np.dstack([v, u] if encoding == 'nv21' else [u, v]).reshape(-1, width)
        if encoding[0] == 'n':
            return np.vstack([luma, chroma])
        pair = [chroma.repeat(2, axis=0), luma]
        return np.dstack(pair if encoding in ('yuv422', 'uyvy') else pair[::-1])
    pixels = picture[..., ORDERS.get(encoding.rstrip('816'), [0, 1, 2])]
    if encoding.endswith('16'):
        return np.ascontiguousarray(
            pixels.astype(int) * 256 + 7, '>u2' if big_endian else '<u2'
        ).view(np.uint8)
    return pixels


def padded(rows, padding):
    return np.pad(rows.reshape(len(rows), -1), ((0, 0), (0, padding)), constant_values=99)


def image(picture, encoding, padding=0, big_endian=False):
    rows = rows_of(picture, encoding, big_endian)
    if encoding == 'nv24':  # Its chroma rows are twice as long, padding and all.
        rows = np.vstack(
            [padded(rows[0], padding), padded(rows[1], 2 * padding).reshape(2 * len(picture), -1)]
        )
    else:
        rows = padded(rows, padding)
    height, width = picture.shape[:2]
    return SimpleNamespace(
        encoding=encoding,
        width=width,
        height=height,
        step=rows.shape[1],
        is_bigendian=big_endian,
        data=rows.tobytes(),
    )


@pytest.mark.parametrize('encoding', COLOUR)
def test_every_encoding_gives_the_same_picture_and_labels(encoding, pipeline):
    decoded = decode_message(image(stop_frame(), encoding, padding=5))
    assert np.abs(decoded.astype(int) - stop_frame()).mean() < 4
    assert [level.main_sign.label for level in pipeline.process(decoded)] == [
        'urgent',
        'give_way',
        'stop',
    ]


@given(
    st.integers(2, 40),
    st.integers(2, 40),
    st.sampled_from(COLOUR[:8]),
    st.integers(0, 9),
    st.booleans(),
)
def test_any_size_step_and_byte_order_decodes_exactly(width, height, encoding, padding, big_endian):
    picture = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    assert np.array_equal(decode_message(image(picture, encoding, padding, big_endian)), picture)


@given(
    st.sampled_from([*COLOUR, 'mono8', 'mono16', '32FC1', 'bayer_rggb16', '']),
    *[st.integers(0, 6)] * 2,
    st.integers(0, 50),
    st.integers(0, 400),
)
def test_any_header_gives_a_picture_of_its_size_or_a_frame_error(
    encoding, width, height, step, size
):
    message = SimpleNamespace(
        encoding=encoding, width=width, height=height, step=step, is_bigendian=0, data=bytes(size)
    )
    try:
        picture = decode_message(message)
    except FrameError:
        return
    assert picture.shape == (height, width, 3)
    assert size >= step * height


@given(st.sampled_from(['.jpg', '.png']), st.floats(0, 0.9))
def test_a_cut_file_is_never_taken_for_a_picture(suffix, share):
    data = cv2.imencode(suffix, stop_frame()[100:200, 400:520])[1].tobytes()
    with pytest.raises(FrameError):
        decode_compressed(data[: int(len(data) * share)])


def test_padding_after_a_jpeg_is_fine():
    assert decode_compressed(
        cv2.imencode('.jpg', stop_frame())[1].tobytes() + bytes(900)
    ).shape == (480, 640, 3)


@pytest.mark.parametrize('pattern', PATTERNS)
def test_red_stays_red_in_compressed_bayer(pattern):
    data = cv2.imencode('.png', mosaic(np.full((8, 8, 3), (10, 20, 200), np.uint8), pattern))[1]
    assert decode_compressed(data, f'bayer_{pattern}8; png compressed ')[4, 4].tolist() == [
        10,
        20,
        200,
    ]


@pytest.mark.parametrize(('stored', 'expected'), [('bgr8', [1, 2, 3]), ('rgb8', [3, 2, 1])])
def test_the_format_string_names_the_stored_order(stored, expected):
    data = cv2.imencode('.png', np.full((4, 4, 3), (1, 2, 3), np.uint8))[1]
    assert decode_compressed(data, f'rgb8; png compressed {stored}')[0, 0].tolist() == expected


@pytest.mark.parametrize(
    ('change', 'cause'),
    [
        ({'data': bytes(10)}, 'buffer has 10 bytes'),
        ({'width': 0, 'height': 0}, 'empty'),
        ({'width': 1, 'height': 1}, 'empty'),
        ({'encoding': '16UC1'}, 'depth'),
        ({'encoding': 'hsv'}, 'encoding "hsv"'),
        ({'width': 30_000}, 'limit'),
        ({'step': 3}, 'step is 3'),
        ({'encoding': 'mono8', 'step': 640}, 'wrong encoding'),
    ],
)
def test_errors_name_the_cause(change, cause):
    message = image(stop_frame(), 'bgr8')
    vars(message).update(change)
    with pytest.raises(FrameError, match=cause):
        decode_message(message)


@pytest.mark.parametrize('height', [10, 30_000])
def test_a_huge_png_is_refused_from_its_header(height):
    data = bytearray(cv2.imencode('.png', np.zeros((1, 1, 3), np.uint8))[1])
    data[16:24] = struct.pack('>II', 30_000, height)
    data[29:33] = struct.pack('>I', zlib.crc32(data[12:29]))
    with pytest.raises(FrameError, match='limit'):
        decode_compressed(data)


@pytest.mark.parametrize('encoding', [*COLOUR[:13], 'yuv422', 'yuv422_yuy2'])
def test_cv_bridge_agrees(encoding):
    bridge = pytest.importorskip('cv_bridge', reason='needs cv_bridge').CvBridge()
    from sensor_msgs.msg import Image

    message = Image(**vars(image(stop_frame()[100:200, 400:520], encoding)))
    theirs = bridge.imgmsg_to_cv2(message, 'passthrough' if encoding == '8UC3' else 'bgr8')
    assert np.abs(decode_message(message).astype(int) - theirs).max() <= 1


@given(
    st.integers(2, 20), st.integers(2, 20), st.sampled_from(COLOUR), st.integers(0, 9), st.data()
)
def test_any_encoding_size_and_step_keeps_its_colour_or_names_a_short_buffer(
    across, down, encoding, padding, data
):
    colour = data.draw(st.tuples(*[st.integers(0, 255)] * 3))
    message = image(np.full((2 * down, 2 * across, 3), colour, np.uint8), encoding, padding)
    assert np.abs(decode_message(message).astype(int) - colour).max() <= 3
    message.data = message.data[: data.draw(st.integers(0, len(message.data) - 1))]
    with pytest.raises(FrameError, match='the buffer has'):
        decode_message(message)


@pytest.mark.parametrize('bits', [8, 10, 12, 14, 16])
@pytest.mark.parametrize('encoding', ['mono16', 'bayer_rggb16', 'bgr16'])
def test_fewer_bits_in_16_keep_their_brightness(bits, encoding):
    eight = image(stop_frame(), encoding.replace('16', '8').replace('mono8', 'bayer_bggr8'))
    eight.encoding = encoding.replace('16', '8')
    samples = np.frombuffer(eight.data, np.uint8).astype('<u2') << bits - 8
    samples += np.random.default_rng(0).integers(0, 2 ** (bits - 8), samples.size, '<u2')
    wide = vars(eight) | {'encoding': encoding, 'step': 2 * eight.step, 'data': samples.tobytes()}
    assert np.array_equal(decode_message(SimpleNamespace(**wide)), decode_message(eight))
    png = cv2.imencode('.png', samples.reshape(480, 640, -1))[1]
    assert np.array_equal(
        decode_compressed(png, f'{encoding}; png compressed '), decode_message(eight)
    )


@pytest.mark.parametrize('suffix', ['.jpg', '.png'])
def test_a_bayer_camera_compressed_as_mono_is_grey(suffix):
    grey = cv2.cvtColor(stop_frame(), cv2.COLOR_BGR2GRAY)
    data = cv2.imencode(suffix, grey)[1]
    decoded = decode_compressed(data, 'bayer_rggb8; jpeg compressed mono8')
    assert np.array_equal(decoded, decode_compressed(data))


@pytest.mark.parametrize(('sent', 'declared'), [('yuyv', 'yuv422'), ('uyvy', 'yuv422_yuy2')])
def test_the_wrong_yuv_order_is_noticed(sent, declared):
    message = image(stop_frame(), sent, padding=4)
    expected, message.encoding = decode_message(message), declared
    assert np.array_equal(decode_message(message), expected)


@pytest.mark.parametrize('encoding', ['rgb8', 'yuyv', 'mjpeg'])
@pytest.mark.parametrize('size', [0, 640 * 480 * 3])
def test_jpeg_bytes_declared_as_raw_are_decoded(encoding, size):
    message, jpeg = image(stop_frame(), 'rgb8'), cv2.imencode('.jpg', stop_frame())[1].tobytes()
    message.encoding, message.data = encoding, jpeg.ljust(size, b'\0')
    assert np.array_equal(decode_message(message), decode_compressed(jpeg))


def test_pixels_that_start_like_a_jpeg_stay_pixels():
    picture = stop_frame()
    picture[0, 0] = 0xFF, 0xD8, 0xFF
    assert np.array_equal(decode_message(image(picture, 'bgr8')), picture)


@pytest.mark.parametrize(
    ('ros_format', 'data', 'codec'),
    [('H264', b'\0\0\0\1gd', 'h264'), ('vp9', b'\x82I', 'vp9'), ('', b'\0\0\1@', 'h264 or h265')],
)
def test_video_is_named_with_its_remedy(ros_format, data, codec):
    with pytest.raises(FrameError, match=f'this is {codec} video.*send JPEG'):
        decode_compressed(data, ros_format)
