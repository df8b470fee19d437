from fractions import Fraction

import av
import numpy as np
import pytest

from abc_perception.frames.sources import read_frames
from abc_perception.frames.video_damage import video_damage

EVERY_FRAME, WITH_GAPS, TRIMMED = range(60), [n for n in range(90) if n % 3], range(-7, 53)


def write(path, numbers):
    rng = np.random.default_rng(0)
    options = {'movflags': 'faststart'} if path.suffix == '.mp4' else {}
    with av.open(str(path), 'w', options=options) as file:
        if path.suffix == '.avi':
            stream = file.add_stream('mpeg4', rate=30, options={'g': '10'})
        else:
            stream = file.add_stream('libx264', rate=30, options={'g': '10', 'preset': 'ultrafast'})
        stream.codec_context.width = stream.codec_context.height = 64
        for number in numbers:
            picture = av.VideoFrame.from_ndarray(rng.integers(0, 255, (64, 64, 3), np.uint8))
            picture.pts, picture.time_base = number, Fraction(1, 30)
            file.mux(stream.encode(picture))
        file.mux(stream.encode())
    return path


def damage(path):
    return video_damage(path, list(read_frames(path))[-1])


@pytest.mark.parametrize(
    ('name', 'numbers'),
    [
        ('a.mp4', EVERY_FRAME),
        ('a.mp4', TRIMMED),
        ('a.mkv', WITH_GAPS),
        ('a.avi', WITH_GAPS),
        ('a.mkv', range(300, 360)),
    ],
)
def test_a_cut_or_a_hole_is_told_from_trimming_and_an_uneven_rate(tmp_path, name, numbers):
    video = write(tmp_path / name, numbers)
    assert damage(video) is None
    content = video.read_bytes()
    half, quarter = len(content) // 2, len(content) // 4
    for damaged in content[:half], content[:half] + bytes(quarter) + content[half + quarter :]:
        video.write_bytes(damaged)
        assert 'cut or damaged' in damage(video)


def test_two_frames_lost_from_an_avi_file_are_noticed(tmp_path):
    video = write(tmp_path / 'a.avi', EVERY_FRAME)
    content = video.read_bytes()
    half, hole = len(content) // 2, len(content) // 30
    video.write_bytes(content[:half] + bytes(hole) + content[half + hole :])
    assert '58 of its 60 frames' in damage(video)
