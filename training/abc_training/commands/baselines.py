"""Write the networks that `abc-perception bench --baselines` compares a bundle with."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torchvision.models.detection import ssdlite320_mobilenet_v3_large

from abc_perception.benchmarks.timing import DETECTOR_FILE, ONE_PIECE_FILE
from abc_perception.bundle import Bundle, stage_file
from abc_perception.commands.options import add_model
from abc_training.export.graphs import export_graph
from abc_training.export.measures import multiply_adds


class _DetectorNetwork(nn.Module):
    """SSDLite's backbone and heads. Leaving out its resizing and box decoding favours it."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.detector = ssdlite320_mobilenet_v3_large(
            weights_backbone=None, num_classes=classes + 1
        )

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.detector.head(list(self.detector.backbone(picture).values())).values())


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('out', type=Path, metavar='OUT', help='the folder to write to')
    add_model(parser)


def run(options: Namespace) -> int:
    """Write a detector, untrained since only its time counts, and the stages in one piece."""
    bundle = Bundle.load(options.model)
    options.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    detector = _DetectorNetwork(len(bundle.hierarchy.levels[-1].labels)).eval()
    example = torch.zeros(1, 3, 320, 320)
    graph = export_graph(detector, example, {'picture': {}, 'boxes': {}, 'classes': {}})
    (options.out / DETECTOR_FILE).write_bytes(graph)
    (options.out / ONE_PIECE_FILE).write_bytes(_one_piece(bundle))
    print(
        f'Wrote {options.out}. SSDLite320 has {multiply_adds(detector, example):,} multiply-adds.'
    )
    return 0


def _one_piece(bundle: Bundle) -> bytes:
    whole, *later = (
        onnx.compose.add_prefix(
            onnx.load_from_string(bundle.networks[stage_file(index)]), f'{index}/'
        )
        for index in range(len(bundle.hierarchy.levels))
    )
    for index, stage in enumerate(later):
        whole = onnx.compose.merge_models(
            whole, stage, [(f'{index}/features', f'{index + 1}/input')]
        )
    return bytes(whole.SerializeToString())
