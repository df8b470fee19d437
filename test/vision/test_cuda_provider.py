"""Perception on a real GPU."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from abc_perception.pipeline import Pipeline
from abc_perception.sim.still_frames import crowded_frame
from abc_perception.vision.runtime import available_devices
from drawn import stop_frame

pytestmark = pytest.mark.skipif(
    'cuda' not in available_devices(), reason="needs ONNX Runtime's GPU build"
)


def test_cuda_finds_the_signs_that_the_same_graphs_find_on_the_cpu(bundle):
    floats = {name: graph for name, graph in bundle.networks.items() if 'int8' not in name}
    gpu, cpu = Pipeline(bundle, device='cuda'), Pipeline(replace(bundle, networks=floats))
    for frame in (stop_frame(), crowded_frame(), cv2.resize(stop_frame(), (320, 240))):
        found, expected = (
            sorted((sign.label, sign.box) for sign in list(pipeline.process(frame))[-1].signs)
            for pipeline in (gpu, cpu)
        )
        assert [label for label, _ in found] == [label for label, _ in expected] != []
        np.testing.assert_allclose([b for _, b in found], [b for _, b in expected], atol=1)
