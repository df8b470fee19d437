import importlib.util

import pytest

if not importlib.util.find_spec('rclpy'):
    collect_ignore_glob = ['*.py']


@pytest.fixture
def graph():
    from abc_perception.nodes.support.local_graph import LocalGraph, stay_on_loopback

    stay_on_loopback()
    with LocalGraph() as graph:
        yield graph


@pytest.fixture
def probe(graph):
    from probe import Probe

    return Probe(graph.join('probe'))


@pytest.fixture
def log(tmp_path):
    """A file for a node's output. `log.text()` is what it holds so far."""
    with (tmp_path / 'node.log').open('w') as stream:
        stream.text = (tmp_path / 'node.log').read_text
        yield stream
