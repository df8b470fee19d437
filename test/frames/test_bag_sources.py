import shutil

import pytest
from rosbags import rosbag2

from abc_perception.errors import FrameError
from abc_perception.frames.bags.reader import Bag, BagError
from abc_perception.frames.bags.types import COMPRESSED_IMAGE, ros2_types
from abc_perception.frames.sources import read_frames
from drawn import camera_info, jpeg, stop_frame, write_bag

STORAGES = list(rosbag2.StoragePlugin)


def stored(path, storage, mode=rosbag2.CompressionMode.NONE, count=5):
    writer = rosbag2.Writer(path, version=8, storage_plugin=storage)
    writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        connection = writer.add_connection(
            '/image/compressed', COMPRESSED_IMAGE, typestore=ros2_types()
        )
        for time in range(1, count + 1):
            writer.write(
                connection,
                time,
                ros2_types().serialize_cdr(jpeg(stop_frame(), time), COMPRESSED_IMAGE),
            )
    return path


def shapes(path, **options):
    return [frame.picture().shape for frame in read_frames(path, **options)]


@pytest.mark.parametrize('storage', STORAGES)
@pytest.mark.parametrize('mode', ['NONE', 'FILE', 'MESSAGE'])
def test_each_storage_and_compression_reads(tmp_path, storage, mode):
    assert (
        shapes(stored(tmp_path / 'bag', storage, rosbag2.CompressionMode[mode]))
        == [(480, 640, 3)] * 5
    )


@pytest.mark.parametrize('storage', STORAGES)
def test_a_bag_needs_no_metadata(tmp_path, storage):
    bag = stored(tmp_path / 'bag', storage)
    (bag / 'metadata.yaml').unlink()
    assert len(shapes(bag)) == len(shapes(next(bag.iterdir()))) == 5


def test_a_cut_off_mcap_reads_as_far_as_it_goes_and_stays_as_it_is(tmp_path):
    (file,) = stored(tmp_path / 'bag', rosbag2.StoragePlugin.MCAP, count=120).glob('*.mcap')
    cut = file.read_bytes()[: file.stat().st_size * 2 // 3]
    file.write_bytes(cut)
    assert 40 < len(shapes(file.parent)) <= 80
    with Bag(file.parent) as bag:
        assert 'cut off' in bag.damage[0]
    assert file.read_bytes() == cut


def test_a_cut_off_database_names_the_remedy(tmp_path):
    (file,) = stored(tmp_path / 'bag', rosbag2.StoragePlugin.SQLITE3).glob('*.db3')
    file.write_bytes(file.read_bytes()[:60_000])
    with pytest.raises(BagError, match=r'\.recover'):
        shapes(file.parent)


def test_several_cameras_need_a_choice(tmp_path):
    bag = write_bag(tmp_path / 'bag', [stop_frame()], ['/left/compressed', '/right/compressed'])
    for topic in (None, '/middle'):
        with pytest.raises(BagError, match='/left/compressed, /right/compressed'):
            shapes(bag, topic=topic)
    assert len(shapes(bag, topic='left/compressed')) == 1


def test_frames_carry_their_own_cameras_calibration(tmp_path):
    extra = [('/cam/camera_info', camera_info(320)), ('/other/camera_info', camera_info(9))]
    (frame,) = read_frames(write_bag(tmp_path / 'bag', [stop_frame()], extra=extra))
    assert frame.lens.x == 0.5


@pytest.mark.parametrize('name', ['ros2_talker_db3', 'ros2_talker_mcap'])
def test_a_bag_with_no_camera_lists_what_it_has(samples, name):
    with pytest.raises(BagError, match=r'no image topic, only: .*/topic'):
        shapes(samples / 'bags' / name)


def test_a_bag_from_rosbag2s_own_writer(samples, tmp_path):
    bag = shutil.copytree(samples / 'bags' / 'ros2_ait_images', tmp_path / 'images.bag')
    assert shapes(bag) == [(2, 2, 3)] * 3


@pytest.mark.parametrize('name', ['raw.bag', 'compressed.bag', 'compressedDepth.bag'])
def test_ros1_cameras_decode_and_depth_is_named(samples, name):
    with Bag(samples / 'bags' / 'ros1_ctu' / name) as bag:
        topics = [topic for topic, kind in bag.topics.items() if kind.endswith('Image')]
    assert topics
    for topic in topics:
        frame = next(read_frames(bag.path, topic=topic))
        if 'depth' in topic.lower():
            with pytest.raises(FrameError, match='depth'):
                frame.picture()
        else:
            assert min(frame.picture().shape[:2]) > 100
