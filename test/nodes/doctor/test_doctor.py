import subprocess
import sys

import cv2
import pytest
from rclpy.qos import qos_profile_sensor_data

from abc_perception.nodes.support.ros_messages import header_at
from drawn import frame_with
from rig import Rig


@pytest.fixture
def doctor(graph, probe, log):
    def run(topic):
        options = ['--seconds=2', f'--topic={graph.namespace}/{topic}']
        command = [sys.executable, '-m', 'abc_perception', 'doctor', *options]
        for _ in range(3):  # Discovery may take longer than it listens.
            with subprocess.Popen(command, stdout=log) as process:
                probe.until(lambda: process.poll() is not None)
            if 'publisher: none' not in log.text().splitlines()[-2]:
                break
        return process.returncode, [' '.join(line.split()) for line in log.text().splitlines()]

    return run


def test_a_good_camera_is_described(graph, probe, doctor):
    Rig(probe, qos=qos_profile_sensor_data).stream(frame_with(), 0.03)
    _, lines = doctor('camera/image_raw')
    assert f'OK camera {graph.namespace}/camera/image_raw is 640x480 bgr8' in lines
    subjects = {line.split()[1] for line in lines if line.startswith('OK')}
    assert subjects >= {'python', 'bundle', 'device', 'self-test', 'ros', 'stamps'}
    assert any('best effort' in line for line in lines)


def test_a_grey_stuck_camera_is_an_error(probe, doctor):
    rig, grey = Rig(probe), cv2.merge([frame_with()[..., 1]] * 3)
    probe.every(0.03, lambda: rig.send(grey, header_at(10**9)))
    status, lines = doctor('camera/image_raw')
    assert status == 1
    assert 'ERROR stamps one stamp repeats' in lines
    assert any('needs colour' in line for line in lines)


def test_a_wrong_topic_is_named_beside_the_right_one(graph, probe, doctor):
    Rig(probe)
    status, lines = doctor('camera/image')
    assert status == 1
    assert lines[-2].endswith(f'with a publisher: {graph.namespace}/camera/image_raw')
    assert lines[-1].startswith('Fix: ')
