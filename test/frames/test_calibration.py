import cv2
import numpy as np
import pytest

from abc_perception.errors import InputError
from abc_perception.frames.calibration import read_calibration
from abc_perception.frames.mounting import ROTATIONS, Mounting
from abc_perception.vision.distance import Lens
from abc_perception.wire.topics import is_rectified

CALIBRATION = """\
image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [400.,   0., 330.,
           0., 410., 230.,
           0.,   0.,   1.]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.3, 0.08, 1e-03, 0, 0]
rectification_matrix: {rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}
projection_matrix: {rows: 3, cols: 4, data: [300, 0, 330, 0, 0, 300, 230, 0, 0, 0, 1, 0]}
"""


@pytest.fixture
def read(tmp_path):
    def read(text=CALIBRATION):
        (tmp_path / 'ost.yaml').write_text(text)
        return read_calibration(f'file://{tmp_path}/ost.yaml')

    return read


def box_of_sign(info, x, y, depth):
    """Project a round sign of 0.1 m through the lens."""
    angles = np.linspace(0, 2 * np.pi, 64)
    rim = np.stack([x + 0.05 * np.cos(angles), y + 0.05 * np.sin(angles), angles * 0 + depth], 1)
    is_fisheye = info.distortion_model == 'equidistant'
    project = cv2.fisheye.projectPoints if is_fisheye else cv2.projectPoints
    matrix, distortion = np.reshape(info.k, (3, 3)), np.array(info.d[: 4 if is_fisheye else 5])
    points = project(rim[None], np.zeros(3), np.zeros(3), matrix, distortion)[0].reshape(-1, 2)
    return [*points.min(axis=0), *points.max(axis=0)]


@pytest.mark.parametrize('rotate', ROTATIONS)
@pytest.mark.parametrize(('model', 'd'), [('plumb_bob', '-0.3, 0.08'), ('equidistant', '-0.03, 0')])
def test_a_sign_at_the_edge_of_a_wide_lens_has_its_distance_however_it_is_mounted(
    read, model, d, rotate
):
    info = read(CALIBRATION.replace('plumb_bob', model).replace('-0.3, 0.08', d))
    (x1, y1, x2, y2), size = box_of_sign(info, 0.6, -0.2, 0.9), (640, 480)
    assert Lens(400 / 640, 410 / 480).distance_to((x1, y1, x2, y2), size, 0.1) > 1
    for _ in range(rotate // 90):
        (x1, y1, x2, y2), size = (size[1] - y2, x1, size[1] - y1, x2), size[::-1]
    lens = Mounting(rotate).lens(Lens.from_camera_info(info))
    assert lens.distance_to((x1, y1, x2, y2), size, 0.1) == pytest.approx(0.9, rel=0.03)


def test_quoted_numbers_read_like_plain_ones(read):
    assert read(CALIBRATION.replace('640', '"640"').replace('0.08', "'0.08'")) == read()


def test_a_rectified_topic_uses_the_projection_matrix(read):
    topics = '/cam/image_rect_color/compressed', '/zed/rgb/rect/image', '/direct/image_raw'
    assert [is_rectified(topic) for topic in topics] == [True, True, False]
    lens = Lens.from_camera_info(read(), rectified=True)
    assert lens.distance_to((600, 10, 630, 40), (640, 480), 0.1) == pytest.approx(1)


@pytest.mark.parametrize(
    ('old', 'new', 'cause'),
    [
        ('camera_matrix', 'matrix', 'camera_matrix must have'),
        ('410.,', '', 'list of 9 numbers'),
        ('0.08', '.nan', 'distortion_coefficients'),
        ('400.', '0', 'no focal length'),
        ('640', 'wide', 'image_width'),
    ],
)
def test_a_bad_calibration_is_refused_with_the_cause(read, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(CALIBRATION.replace(old, new))
