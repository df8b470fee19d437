"""The GPUs' sessions, run by the CPU's provider. Nothing here shows that a GPU accepts them."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest

from abc_perception.bundle import PROPOSER, stage_file
from abc_perception.pipeline import Pipeline
from abc_perception.sim.still_frames import crowded_frame
from abc_perception.vision import runtime
from abc_perception.vision.runtime import GPU_BATCH_SIZES, MAX_GPU_SESSIONS, DeviceError, Network
from drawn import stop_frame


@pytest.fixture
def sessions(monkeypatch, tmp_path):
    """Each real session that is opened for a GPU, with its options and the shapes that it ran."""
    opened, open_session = [], runtime.open_session

    def recorded(graph, **options):
        session = open_session(graph, **options)
        if 'device' in options:
            session.asked, session.shapes, run = options, set(), session.run

            def noted(names, feed):
                session.shapes.update(batch.shape for batch in feed.values())
                return run(names, feed)

            session.run = noted
            opened.append(session)
        return session

    monkeypatch.setattr(runtime, 'open_session', recorded)
    monkeypatch.setenv('XDG_CACHE_HOME', str(tmp_path))
    for device in ('cuda', 'tensorrt'):
        monkeypatch.setitem(runtime.PROVIDERS, device, runtime.PROVIDERS['cpu'])
    return opened


def crops(bundle, count):
    size = bundle.preprocessing.crop_size
    return np.random.default_rng(count).integers(0, 256, (count, size, size, 3), np.uint8)


def found(pipeline, frame):
    return [[(sign.box, sign.label) for sign in level.signs] for level in pipeline.process(frame)]


def engine_folders(sessions):
    return [Path(session.asked['tensorrt']['trt_engine_cache_path']) for session in sessions]


@pytest.mark.parametrize('count', [1, 4, 5, 32, 33, 70])
def test_padding_and_splitting_a_batch_change_no_output(bundle, sessions, count):
    graph, batch = bundle.networks[stage_file(0)], crops(bundle, count)
    padded, plain = Network(graph, device='cuda')(batch), Network(graph)(batch)
    assert [output.shape for output in padded] == [output.shape for output in plain]
    for output, expected in zip(padded, plain, strict=True):
        np.testing.assert_allclose(output, expected, atol=1e-4)
    assert [session.get_inputs()[0].shape[0] for session in sessions] == [*GPU_BATCH_SIZES]


@pytest.mark.parametrize('device', ['cuda', 'TensorRT'])
def test_a_gpu_finds_the_same_signs_with_one_shape_a_session(bundle, sessions, device):
    floats = {name: graph for name, graph in bundle.networks.items() if 'int8' not in name}
    gpu, cpu = Pipeline(bundle, device=device), Pipeline(replace(bundle, networks=floats))
    for frame in (stop_frame(), crowded_frame(), cv2.resize(stop_frame(), (320, 240))):
        assert found(gpu, frame) == found(cpu, frame) != [[], [], []]
    assert {len(session.shapes) for session in sessions} == {1}
    assert len(sessions) > gpu.level_count * len(GPU_BATCH_SIZES)


def test_after_warm_up_no_frame_opens_a_session(bundle, sessions):
    pipeline = Pipeline(bundle, device='cuda')
    pipeline.warm_up()
    warm = len(sessions)
    for frame in (stop_frame(), crowded_frame()):
        assert found(pipeline, frame)[-1]
    assert len(sessions) == warm


def test_a_session_is_built_for_its_shape_alone(bundle, sessions):
    Network(bundle.networks[PROPOSER], device='cuda')(np.zeros((1, 48, 64, 3), np.uint8))
    (session,) = sessions
    assert session.get_inputs()[0].shape == [1, 48, 64, 3]


def test_pictures_of_many_sizes_keep_only_the_latest_sessions(bundle, sessions):
    network = Network(bundle.networks[PROPOSER], device='cuda')
    pictures = [np.zeros((1, 32, 32 + 8 * n, 3), np.uint8) for n in range(MAX_GPU_SESSIONS + 1)]
    for picture in [*pictures, pictures[-1], pictures[1]]:
        network(picture)
    assert len(sessions) == len(pictures)
    network(pictures[0])
    assert len(sessions) == len(pictures) + 1


def test_tensorrt_gets_a_profile_of_the_one_shape_and_a_cache(bundle, sessions, tmp_path):
    Network(bundle.networks[PROPOSER], device='tensorrt')(np.zeros((1, 48, 64, 3), np.uint8))
    (folder,) = engine_folders(sessions)
    profile = f'{sessions[0].get_inputs()[0].name}:1x48x64x3'
    assert sessions[0].asked['tensorrt'] == {
        'trt_engine_cache_enable': 'True',
        'trt_engine_cache_path': str(folder),
        'trt_profile_min_shapes': profile,
        'trt_profile_opt_shapes': profile,
        'trt_profile_max_shapes': profile,
    }
    assert folder.is_dir()
    assert folder.parent == tmp_path / 'abc_perception' / 'tensorrt'


def test_engines_are_shared_by_a_respawn_but_not_by_another_model_or_runtime(
    bundle, sessions, monkeypatch
):
    def folders_for(graph):
        sessions.clear()
        Network(graph, device='tensorrt')
        return set(engine_folders(sessions))

    graph = bundle.networks[stage_file(0)]
    first = folders_for(graph)
    assert len(first) == len(GPU_BATCH_SIZES)
    assert folders_for(graph) == first
    with_a_doc_string = graph + b'\x32\x05tuned'
    assert not folders_for(with_a_doc_string) & first
    monkeypatch.setattr(onnxruntime, '__version__', '99.0')
    assert not folders_for(graph) & first


def test_a_cache_that_cannot_be_written_names_the_remedy(bundle, sessions, tmp_path):
    (tmp_path / 'abc_perception').touch()
    with pytest.raises(DeviceError, match='set XDG_CACHE_HOME'):
        Network(bundle.networks[stage_file(0)], device='tensorrt')


def test_an_unknown_device_is_refused_before_any_frame(bundle):
    with pytest.raises(DeviceError, match='one of cpu, cuda, tensorrt, not "gpu"'):
        Network(bundle.networks[PROPOSER], device='gpu')
