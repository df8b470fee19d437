"""The shipped architectures. Both take uint8 BGR pixels, channels last, as the car has them."""

import math

import torch
from torch import Tensor, nn

from abc_perception.hierarchy import Hierarchy
from abc_training.models.skeleton import AbcNetwork, Stage
from abc_training.scratch.recipe import ClassifierRecipe, ProposerRecipe


class Standardise(nn.Module):
    """Give each crop zero mean and unit contrast, so that exposure doesn't matter."""

    def forward(self, crops: Tensor) -> Tensor:
        """Return channels-first floats."""
        pixels = crops.float().permute(0, 3, 1, 2)
        centred = pixels - pixels.mean((1, 2, 3), keepdim=True)
        return centred / ((centred * centred).mean((1, 2, 3), keepdim=True) + 9).sqrt()


class Proposer(nn.Module):
    """A centre heatmap with boxes. It works at stride 8, and each cell predicts 2x2 finer ones."""

    def __init__(self, recipe: ProposerRecipe) -> None:
        """Build the layers."""
        super().__init__()
        width = recipe.widths[-1]
        layers = [(channels, 2) for channels in recipe.widths] + [(width, 1)] * recipe.depth
        self.body = _convolutions(3, layers)
        self.head = nn.Conv2d(width, 5 * 4, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[:4], -4)

    def forward(self, pictures: Tensor) -> Tensor:
        """Return the maps that `abc_perception.vision.proposer.propose` decodes."""
        # The square root lifts signs out of the shadows.
        pixels = pictures.float().permute(0, 3, 1, 2).sqrt() - 10
        return nn.functional.pixel_shuffle(self.head(self.body(pixels)), 2)


def build_classifier(recipe: ClassifierRecipe, hierarchy: Hierarchy) -> AbcNetwork:
    """Build a compact ABC network whose level 1 has one more output, the last, for background."""
    stages = []
    channels, side = 3, recipe.crop_size
    for index, (plan, level) in enumerate(zip(recipe.stages, hierarchy.levels, strict=True)):
        trunk = _convolutions(channels, plan.trunk)
        if index == 0:
            trunk.insert(0, Standardise())
        channels, side = _shape_after(plan.trunk, channels, side)
        exit_channels, exit_side = _shape_after(plan.branch, channels, side)
        branch = nn.Sequential(
            _convolutions(channels, plan.branch),
            nn.Flatten(),
            nn.Dropout(0.15),
            nn.Linear(exit_channels * exit_side**2, plan.hidden, bias=False),
            nn.BatchNorm1d(plan.hidden),
            nn.ReLU(),
        )
        feedback = None
        if recipe.feedback and index < len(recipe.stages) - 1:
            feedback = nn.Sequential(nn.Linear(plan.hidden, channels), nn.Unflatten(1, (-1, 1, 1)))
        head = nn.Linear(plan.hidden, len(level.labels) + (index == 0))
        stages.append(Stage(trunk, branch, head, feedback))
    return AbcNetwork(stages)


def _convolutions(channels: int, layers: list[tuple[int, int]]) -> nn.Sequential:
    modules: list[nn.Module] = []
    for width, stride in layers:
        convolution = nn.Conv2d(channels, width, 3, stride, 1, bias=False)
        modules += [convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True)]
        channels = width
    return nn.Sequential(*modules).to(memory_format=torch.channels_last)


def _shape_after(layers: list[tuple[int, int]], channels: int, side: int) -> tuple[int, int]:
    for width, stride in layers:
        channels, side = width, math.ceil(side / stride)
    return channels, side
