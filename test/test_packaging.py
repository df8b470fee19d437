from importlib.metadata import entry_points, requires

import pytest
from packaging.requirements import Requirement

from abc_perception.entry_points import NODE_MODULES

VISION = {'onnxruntime', 'opencv-python-headless'}


@pytest.mark.parametrize(
    ('system', 'machine', 'extra', 'expected'),
    [
        ('linux', 'x86_64', '', VISION),
        ('darwin', 'arm64', '', VISION),
        ('win32', 'AMD64', '', VISION),
        ('linux', 'aarch64', '', set()),
        ('linux', 'aarch64', 'cpu', VISION),
    ],
)
def test_pip_brings_opencv_and_onnx_runtime_except_to_a_jetson(system, machine, extra, expected):
    platform = {'sys_platform': system, 'platform_machine': machine, 'extra': extra}
    declared = map(Requirement, requires('abc_perception'))
    wanted = {r.name for r in declared if not r.marker or r.marker.evaluate(platform)}
    assert wanted & VISION == expected


def test_each_node_has_an_executable_that_starts_its_own_module():
    scripts = entry_points(group='console_scripts')
    for name, module in NODE_MODULES.items():
        assert scripts[name].load().args == (f'nodes.{module}',)
