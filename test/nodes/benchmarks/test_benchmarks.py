"""The benchmarks run, and count what they should. No test judges a time."""

import json
import subprocess
import sys

from abc_perception.nodes.benchmarks.observer import Observer
from abc_perception.nodes.benchmarks.transport import any_camera_on_loopback
from abc_perception.nodes.support.local_graph import stock_transport
from rig import Rig


def test_the_node_benchmark_runs():
    command = [sys.executable, '-m', 'abc_perception', 'bench', '--ros', '--runs', '10', '--json']
    result = json.loads(subprocess.check_output(command))
    assert {'node_level1', 'node_level3', 'node_echo'} <= result['ms'].keys()


def test_the_soak_goes_through_every_fault():
    arguments = ['soak', '--minutes=0.02', '--seconds=1', '--json']
    run = subprocess.run(
        [sys.executable, '-m', 'abc_perception', *arguments], stdout=subprocess.PIPE, check=False
    )
    result = json.loads(run.stdout)
    assert run.returncode == bool(result['failures'])
    assert [row['case'] for row in result['restarts']] == ['camera killed', 'perception killed']
    assert [row['answered'] > 0 for row in result['loads']] == [True] * 5


def test_a_stock_camera_gets_through_the_cars_profile(graph, tmp_path, log):
    observer = Observer(graph, 3)
    graph.start('perception', environment=any_camera_on_loopback(tmp_path), output=log)
    graph.start('benchmarks.camera', {'scene': 'clear'}, environment=stock_transport())
    observer.await_camera()
    observer.until(lambda: observer.measure(0.3)['answered'], 'an answer')
    assert 'Error' not in log.text()


def test_lost_frames_are_reported_with_the_remedy(graph, probe, tmp_path, log):
    graph.start('perception', environment=any_camera_on_loopback(tmp_path, 70_000), output=log)
    settings = {'scene': 'clear', 'width': 1920, 'height': 1080, 'reliable': False}
    graph.start('benchmarks.camera', settings, environment=stock_transport())
    status = Rig(probe, topic='unused').status(lambda status: 'lost on their way' in status.message)
    assert 'net.core.rmem_max' in status.message
    assert int({pair.key: pair.value for pair in status.values}['frames_lost']) > 0
    probe.until(lambda: 'net.core.rmem_max' in log.text())
