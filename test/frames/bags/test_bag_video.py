import sys
from fractions import Fraction

import numpy as np
import pytest

from abc_perception.frames.bags.reader import Bag, BagError
from abc_perception.frames.bags.types import message_classes
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.frames.sources import read_frames
from abc_perception.wire.stamps import stamp_of
from drawn import header

TYPES = message_classes()
MESSAGES = {
    'image': lambda h, data: TYPES.CompressedImage(h, 'h264', data),
    'foxglove': lambda h, data: TYPES.CompressedVideo(h.stamp, h.frame_id, data, 'h264'),
    'ffmpeg': lambda h, data: TYPES.FFMPEGPacket(h, 64, 48, 'libx264', 0, 0, False, data),
}


def packets(b_frames=0):
    """Return (number, bytes) for twelve pictures whose red is 20 times their number."""
    av = pytest.importorskip('av')
    encoder = av.CodecContext.create('libx264', 'w')
    encoder.width, encoder.height, encoder.pix_fmt = 64, 48, 'yuv420p'
    encoder.time_base = Fraction(1, 30)
    encoder.options = {'x264-params': f'keyint=6:scenecut=0:b-adapt=0:bframes={b_frames}:qp=10'}
    encoded = []
    for number in range(12):
        pixels = np.full((48, 64, 3), (0, 0, 20 * number), np.uint8)
        picture = av.VideoFrame.from_ndarray(pixels, format='bgr24')
        picture.pts = number
        encoded += encoder.encode(picture)
    return [(packet.pts, bytes(packet)) for packet in encoded + encoder.encode(None)]


def write(path, numbered, kind='image'):
    with BagWriter(path) as bag:
        for time, (number, data) in enumerate(numbered):
            bag.write('/video', time, MESSAGES[kind](header(number), np.frombuffer(data, np.uint8)))
    return path


def read(path):
    with Bag(path) as bag:
        return [stamp_of(record.message) for record in bag.records(bag.topics)], bag


@pytest.mark.parametrize('kind', MESSAGES)
@pytest.mark.parametrize('b_frames', [0, 2])
def test_each_picture_comes_out_with_its_own_stamp(tmp_path, kind, b_frames):
    frames = list(read_frames(write(tmp_path / 'bag', packets(b_frames), kind)))
    assert [stamp_of(frame.record.message) for frame in frames] == list(range(12))
    for frame in frames:
        assert frame.picture()[20, 20] == pytest.approx([0, 0, 20 * frame.number], abs=5)


def test_a_recording_may_start_between_key_frames(tmp_path):
    stamps, bag = read(write(tmp_path / 'bag', packets()[2:]))
    assert (stamps, bag.damage) == (list(range(6, 12)), [])
    assert bag.notes[0].startswith('4 messages on /video come before its first key frame')
    with pytest.raises(BagError, match='no key frame'):
        read(write(tmp_path / 'short', packets()[2:5]))


def test_parameters_in_a_message_of_their_own_are_no_damage(tmp_path):
    split = []
    for number, data in packets():
        start = max(data.find(b'\0\0\1\x65'), 0)
        split += [(number, part) for part in (data[:start], data[start:]) if part]
    stamps, bag = read(write(tmp_path / 'bag', split))
    assert (len(split), stamps, bag.damage) == (14, list(range(12)), [])


def test_a_corrupt_packet_is_damage(tmp_path):
    numbered = packets()
    numbered[3] = 3, b'no video'
    stamps, bag = read(write(tmp_path / 'bag', numbered))
    assert 3 not in stamps
    assert stamps[-6:] == list(range(6, 12))
    assert 'damaged' in bag.damage[0]


def test_without_pyav_the_message_names_the_codec_and_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, 'av', None)
    with pytest.raises(BagError, match=r'h264 video.*pip install av'):
        read(write(tmp_path / 'bag', [(0, b'\0\0\0\1')]))
