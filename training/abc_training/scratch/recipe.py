"""The settings of a training run, as read from YAML."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import torch
from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)
from torch import nn

from abc_perception.bundle import Thresholds
from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.artwork.signs import CLASS_COUNT
from abc_training.engine.muon import Muon
from abc_training.engine.sections import Section, in_force, read_section, starts_at_zero

SHIPPED = Path(__file__).parents[1] / 'recipes' / 'driving.yaml'


class Pace(Section):
    """How long and how fast a network trains."""

    epochs: PositiveInt
    batch_size: int = Field(ge=8)
    learning_rate: PositiveFloat

    def rate_at(self, progress: float) -> float:
        """Warm up over the first 2% of the run, then fall in a line to zero."""
        return self.learning_rate * min(progress / 0.02, (1 - progress) / 0.98)


class Schedule(Pace):
    """Training from scratch."""

    weight_decay: NonNegativeFloat

    def optimisers(self, network: nn.Module) -> list[torch.optim.Optimizer]:
        """Return Muon for the 3x3 filters, and AdamW for the rest."""
        filters = [weight for weight in network.parameters() if weight.shape[2:] == (3, 3)]
        others = [weight for weight in network.parameters() if weight.shape[2:] != (3, 3)]
        rate, decay = self.learning_rate, self.weight_decay
        return [
            Muon(filters, lr=rate, weight_decay=decay),
            torch.optim.AdamW(others, lr=rate, weight_decay=decay / 2, fused=True),
        ]


class ProposerRecipe(Section):
    """The proposer's shape and training."""

    widths: tuple[PositiveInt, PositiveInt, PositiveInt]
    depth: NonNegativeInt
    scenes: PositiveInt
    schedule: Schedule


class MiningRecipe(Section):
    """How many candidates to collect for the classifier."""

    threshold: float = Field(gt=0, lt=1)
    scenes: PositiveInt
    road_passes: PositiveInt


class StageRecipe(Section):
    """One stage's convolutions, as channels and stride, and the width of its exit."""

    trunk: list[tuple[PositiveInt, PositiveInt]]
    branch: list[tuple[PositiveInt, PositiveInt]]
    hidden: PositiveInt


class ClassifierRecipe(Section):
    """The ABC network's shape and training."""

    crop_size: int = Field(ge=8, le=128)
    feedback: bool
    stages: list[StageRecipe]
    loss_weights: Annotated[
        dict[NonNegativeInt, list[NonNegativeFloat]], AfterValidator(starts_at_zero)
    ]
    schedule: Schedule

    def weights_at(self, epoch: int) -> list[float]:
        """Return the loss weight of each level in this epoch."""
        return in_force(self.loss_weights, epoch)


class Recipe(Section):
    """Everything that determines a bundle, apart from the data."""

    hierarchy: str
    seed: NonNegativeInt
    validation_share: float = Field(gt=0, lt=1)
    proposer: ProposerRecipe
    mining: MiningRecipe
    classifier: ClassifierRecipe
    thresholds: Thresholds


def load_recipe(path: Path) -> tuple[Recipe, Hierarchy]:
    """Read a recipe and its hierarchy, and check that they fit each other."""
    recipe = read_section(Recipe, path)
    hierarchy = Hierarchy.load(path.parent / recipe.hierarchy)
    depth, weights = len(hierarchy.levels), recipe.classifier.loss_weights
    if len(recipe.classifier.stages) != depth:
        raise InputError(f'{path}: the hierarchy has {depth} levels, so it needs {depth} stages')
    if any(len(row) != depth for row in weights.values()):
        raise InputError(f'{path}: loss_weights needs {depth} weights in each row')
    if len(hierarchy.levels[-1].labels) != CLASS_COUNT:
        raise InputError(f'{path}: the hierarchy must hold the {CLASS_COUNT} classes of GTSRB')
    return recipe, hierarchy
