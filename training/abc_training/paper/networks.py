"""The paper's six networks: two families, each flat, hierarchical, or hierarchical with CFF."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from abc_training.models.skeleton import AbcNetwork, Stage

SIDE = 32
"""Of the pictures, unless the recipe says otherwise."""
Family = Literal['cnn', 'resnet']


@dataclass(frozen=True)
class Design:
    """The switches that tell the six networks apart."""

    family: Family
    hierarchical: bool
    feedback: bool


NETWORKS = {
    'fcbase': Design('cnn', hierarchical=False, feedback=False),
    'hcbase': Design('cnn', hierarchical=True, feedback=False),
    'hcours': Design('cnn', hierarchical=True, feedback=True),
    'frbase': Design('resnet', hierarchical=False, feedback=False),
    'hrbase': Design('resnet', hierarchical=True, feedback=False),
    'hrours': Design('resnet', hierarchical=True, feedback=True),
}


def build_network(
    design: Design, width: int, classes: list[int], mean: Tensor, *, wide_exits: bool = False
) -> AbcNetwork:
    """Build a network for uint8 pixels, channels last.

    `width` is the first block's channels, `classes` each of the three levels' label count, and
    `mean` the mean training image. `wide_exits` gives a CNN those of version 0.1's checkpoints:
    twice as wide, and projected back.
    """
    if design.family == 'cnn':
        stages = _cnn(width, classes, len(mean), wide_exits=wide_exits)
    else:
        stages = _resnet(width, classes)
    stages[0].trunk = nn.Sequential(_Centre(mean), stages[0].trunk)
    for stage in stages[-1:] if design.feedback else stages:
        stage.feedback = None
    if not design.hierarchical:
        stages[-1].trunk = nn.Sequential(*(stage.trunk for stage in stages))
        stages = stages[-1:]
    return AbcNetwork(stages).to(memory_format=torch.channels_last)


class _Centre(nn.Module):
    mean: Tensor

    def __init__(self, mean: Tensor) -> None:
        super().__init__()
        self.register_buffer('mean', mean)

    def forward(self, crops: Tensor) -> Tensor:
        return ((crops.float() - self.mean) / 128).permute(0, 3, 1, 2)


def _cnn(width: int, classes: list[int], picture_side: int, *, wide_exits: bool) -> list[Stage]:
    def block(inputs: int, outputs: int) -> nn.Sequential:
        layers: list[nn.Module] = []
        for channels in (inputs, outputs):
            layers += [nn.Conv2d(channels, outputs, 3, padding=1), nn.ReLU(inplace=True)]
            layers += [nn.BatchNorm2d(outputs)]
        return nn.Sequential(*layers, nn.MaxPool2d(2))

    def dense(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Linear(inputs, outputs), nn.ReLU(), nn.BatchNorm1d(outputs), nn.Dropout(0.5)]

    stages = []
    for index, count in enumerate(classes):
        channels, side = width * 2 ** (index + 1), picture_side // 2 ** (index + 2)
        trunk = block(channels // 2, channels)
        hidden = 2 * channels if wide_exits or index == len(classes) - 1 else channels
        if index == 0:
            trunk = nn.Sequential(block(3, width), trunk)
        branch = nn.Sequential(
            nn.Flatten(), *dense(channels * side**2, hidden), *dense(hidden, hidden)
        )
        expand: nn.Module = nn.Unflatten(1, (-1, 1, 1))
        if wide_exits:
            expand = nn.Sequential(nn.Linear(hidden, channels), expand)
        stages.append(Stage(trunk, branch, nn.Linear(hidden, count), expand))
    return stages


class _Residual(nn.Module):
    """A pre-activation block (He et al., 2016). A block that widens also halves the side."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.body = nn.Sequential(
            *_activation(inputs),
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
            *_activation(outputs),
            nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False),
        )
        self.shortcut = nn.Conv2d(inputs, outputs, 1) if stride > 1 else nn.Identity()
        self._stride = stride

    def forward(self, features: Tensor) -> Tensor:
        # The backward pass of a narrow, strided 1x1 convolution corrupts memory on AVX2 CPUs.
        sampled = features[..., :: self._stride, :: self._stride] if self._stride > 1 else features
        total: Tensor = self.shortcut(sampled) + self.body(features)
        return total


def _activation(channels: int) -> list[nn.Module]:
    return [nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]


def _resnet(width: int, classes: list[int]) -> list[Stage]:
    def group(inputs: int, outputs: int) -> list[nn.Module]:
        return [_Residual(inputs, outputs), _Residual(outputs, outputs)]

    def stage(trunk: list[nn.Module], branch: nn.Module, channels: int, count: int) -> Stage:
        pool = [*_activation(channels), nn.AdaptiveAvgPool2d(1), nn.Flatten()]
        head = nn.Sequential(*pool, nn.Linear(channels, count))
        return Stage(nn.Sequential(*trunk), branch, head, nn.Identity())

    one, two, three, four = (width * 2**index for index in range(4))
    stem = [nn.Conv2d(3, one, 7, 2, 3, bias=False), *_activation(one), nn.MaxPool2d(3, 2, 1)]
    return [
        stage(stem + group(one, one), _Residual(one, one), one, classes[0]),
        stage(group(one, two), _Residual(two, two), two, classes[1]),
        stage(group(two, three) + group(three, four), nn.Identity(), four, classes[2]),
    ]
