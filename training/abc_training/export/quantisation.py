"""Export the proposer with an int8 copy of it, for CPUs."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from abc_perception.arrays import Array, Picture
from abc_perception.bundle import CPU_PROPOSER, PROPOSER
from abc_perception.vision.proposer import halve
from abc_perception.vision.runtime import Network
from abc_training.data.scenes import SceneMaker
from abc_training.export.graphs import ExportError, export_proposer

_TOLERANCE = 0.25
"""The most by which any cell's score may move."""


class _Pictures(quantization.CalibrationDataReader):
    def __init__(self, pictures: Sequence[Picture]) -> None:
        self._feeds = ({'picture': picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def proposer_graphs(
    proposer: nn.Module, scenes: SceneMaker, rng: np.random.Generator
) -> dict[str, bytes]:
    """Return a bundle's float and int8 proposer, both verified."""
    pictures = [halve(scenes.make(rng).picture) for _ in range(200)]
    graph = export_proposer(proposer, torch.from_numpy(np.hstack(pictures[:3])))
    return {PROPOSER: graph, CPU_PROPOSER: _quantise(graph, pictures)}


def _quantise(graph: bytes, pictures: Sequence[Picture]) -> bytes:
    """Quantise with value ranges from the pictures, and verify on them against the float graph."""
    model = onnx.load_from_string(graph)
    layers = [node.name for node in model.graph.node if node.op_type in ('Conv', 'Relu')]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'int8.onnx')
        logging.disable(logging.WARNING)  # It advises steps that this graph doesn't need.
        try:
            quantization.quantize_static(
                model,
                path,
                _Pictures(pictures),
                quant_format=quantization.QuantFormat.QOperator,
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # 8-bit weights overflow on x86 CPUs without VNNI.
                # The first layer, with three channels, is slower in int8. The last sets the boxes.
                nodes_to_quantize=layers[2:-1],
            )
        finally:
            logging.disable(logging.NOTSET)
        quantised = path.read_bytes()

    exact, rounded = Network(graph), Network(quantised)
    difference = max(np.abs(_scores(exact, p) - _scores(rounded, p)).max() for p in pictures)
    if not difference <= _TOLERANCE:
        raise ExportError(f"the int8 proposer's scores differ by up to {difference:.2f}")
    return quantised


def _scores(network: Network, picture: Picture) -> Array:
    return np.asarray((1 + np.tanh(network(picture[None])[0][0, 0] / 2)) / 2)
