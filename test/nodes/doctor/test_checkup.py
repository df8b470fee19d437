import subprocess
import sys
from dataclasses import replace

import pytest

from abc_perception.commands.cli import main
from abc_perception.nodes.doctor.checkup import (
    CameraSample,
    check_buffers,
    check_model,
    check_stream,
)
from abc_perception.wire.health import Severity

GOOD = CameraSample(
    '/camera', arrivals=[n / 30 for n in range(60)], stamps=list(range(1, 61)), ages_ms=[8] * 60
)


def faults(findings):
    return [(f.severity.name, f.subject) for f in findings if f.severity != Severity.OK and f.fix]


@pytest.mark.parametrize(
    ('change', 'expected'),
    [
        ({}, []),
        ({'arrivals': []}, [('ERROR', 'camera')]),
        ({'arrivals': [0]}, [('ERROR', 'rate')]),
        ({'arrivals': [0, 0.35, 0.7]}, [('WARN', 'rate')]),
        ({'arrivals': [*GOOD.arrivals, 2.5]}, [('ERROR', 'rate')]),
        ({'repeats': 59}, [('WARN', 'motion')]),
        ({'lost': 20}, [('WARN', 'loss')]),
        ({'stamps': [0] * 60}, [('WARN', 'stamps')]),
        ({'stamps': [7] * 60}, [('ERROR', 'stamps')]),
        ({'ages_ms': [2000] * 60}, [('ERROR', 'stamps')]),
        ({'ages_ms': [900] * 60}, [('WARN', 'stamps')]),
        ({'ages_ms': [-2000] * 60}, [('WARN', 'stamps')]),
    ],
)
def test_each_fault_of_a_camera_has_a_fix(change, expected):
    assert faults(check_stream(replace(GOOD, **change))) == expected


def test_a_small_kernel_buffer_has_a_fix():
    assert [next(check_buffers(limit)).fix[:11] for limit in (212_992, 2**24)] == [
        'sudo sysctl',
        '',
    ]


def test_the_model_is_loaded_and_tried(tmp_path, capsys):
    assert faults(check_model(str(tmp_path), 'cpu')) == [('ERROR', 'bundle')]
    assert main(['doctor', '--no-camera']) == 0
    assert 'a drawn stop sign is urgent' in capsys.readouterr().out


@pytest.mark.parametrize(
    ('program', 'module', 'fix'),
    [
        ('cli', 'cv2', 'pip install opencv-python-headless'),
        ('cli', 'rosbags', 'pip install rosbags'),
        ('brake_guard', 'abc_msgs', 'scripts/env.sh'),
    ],
)
def test_a_missing_library_names_the_interpreter_and_the_fix(program, module, fix):
    code = (
        f'import sys; sys.modules["{module}"] = None; '
        f'from abc_perception import entry_points; sys.exit(entry_points.{program}())'
    )
    run = subprocess.run([sys.executable, '-c', code], capture_output=True, text=True, check=False)
    assert (run.returncode, 'Traceback' in run.stderr) == (2, False)
    assert sys.executable in run.stderr
    assert fix in run.stderr
