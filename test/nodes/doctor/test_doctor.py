import subprocess
import sys

import cv2
import pytest
from rclpy.qos import qos_profile_sensor_data

from abc_perception.nodes.support.ros_messages import header_at
from drawn import frame_with, stop_frame
from rig import Rig


@pytest.fixture
def doctor(graph, probe, log, tmp_path):
    def run(topic):
        options = ['--seconds=1', f'--topic={graph.namespace}/{topic}']
        command = [sys.executable, '-m', 'abc_perception', 'doctor', *options]
        with subprocess.Popen(command, stdout=log, cwd=tmp_path) as process:
            probe.until(lambda: process.poll() is not None)
        return process.returncode, [' '.join(line.split()) for line in log.text().splitlines()]

    return run


def test_a_good_camera_is_described_and_its_picture_saved(graph, probe, doctor, tmp_path):
    Rig(probe, qos=qos_profile_sensor_data).stream(stop_frame(), 0.03)
    status, lines = doctor('camera/image_raw')
    # A busy machine may hold this camera up, and doctor is then right to complain of its rate.
    errors = [line.split()[1] for line in lines if line.startswith('ERROR')]
    assert (status, errors) in [(0, []), (1, ['rate'])]
    assert f'OK camera {graph.namespace}/camera/image_raw is 640x480 bgr8' in lines
    assert 'OK mounting a stop sign is in view, upright and red' in lines
    subjects = {line.split()[1] for line in lines if line.startswith('OK')}
    assert subjects >= {'python', 'bundle', 'device', 'self-test', 'ros', 'stamps'}
    assert any('best effort' in line for line in lines)
    (saved,) = tmp_path.glob('*.png')
    assert f'OK picture {saved}' in lines
    changed = (cv2.imread(str(saved)) != stop_frame()).any(axis=2)
    assert changed[110:180, 430:500].any()
    assert not changed[200:].any()


def test_a_grey_stuck_camera_is_an_error(probe, doctor):
    rig, grey = Rig(probe), cv2.merge([frame_with()[..., 1]] * 3)
    probe.every(0.03, lambda: rig.send(grey, header_at(10**9)))
    status, lines = doctor('camera/image_raw')
    assert status == 1
    assert 'ERROR stamps one stamp repeats' in lines
    assert any('the frame is grey' in line or 'the frames are grey' in line for line in lines)
    assert any('pixel_format: yuyv2rgb' in line for line in lines)


def test_a_wrong_topic_is_named_beside_the_right_one(graph, probe, doctor):
    Rig(probe)
    status, lines = doctor('camera/image')
    assert status == 1
    assert lines[-2].endswith(f'with a publisher: {graph.namespace}/camera/image_raw')
    assert lines[-1].startswith('Fix: ')
