"""The paper's schedules, and their compression into shorter runs."""

from __future__ import annotations

from dataclasses import dataclass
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

from abc_training.engine.sections import Section, in_force, starts_at_zero
from abc_training.paper.networks import SIDE, Family

PAPER_RECIPE = Path(__file__).parents[1] / 'recipes' / 'paper.yaml'
_Weights = tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat]


class Rates(Section):
    """One column of Table III."""

    epochs: PositiveInt
    rates: Annotated[dict[NonNegativeInt, PositiveFloat], AfterValidator(starts_at_zero)]


class Size(Section):
    """How wide a network is, and how long it trains if not as published."""

    width: PositiveInt
    epochs: PositiveInt | None = None


class PaperRecipe(Section):
    """The content of `recipes/paper.yaml`."""

    batch_size: PositiveInt
    momentum: NonNegativeFloat
    loss_weights: Annotated[dict[NonNegativeInt, _Weights], AfterValidator(starts_at_zero)]
    schedules: dict[str, dict[Family, Rates]]
    presets: dict[str, dict[Family, Size]]
    full_width_epochs: PositiveInt
    sides: dict[str, dict[Family, Annotated[int, Field(ge=SIDE, le=128)]]] = Field({})


@dataclass(frozen=True)
class Plan:
    """The published schedules, fitted into `epochs`."""

    epochs: int
    published: Rates
    momentum: float
    loss_weights: dict[int, _Weights]

    def optimisers(self, network: nn.Module) -> list[torch.optim.Optimizer]:
        """Return SGD with momentum."""
        optimiser = torch.optim.SGD(network.parameters(), momentum=self.momentum, fused=True)
        # torch would leave these uninitialised if loss scaling skipped the first step.
        for weight in network.parameters():
            optimiser.state[weight]['momentum_buffer'] = torch.zeros_like(weight)
        return [optimiser]

    def rate_at(self, progress: float) -> float:
        """Return the published rate, raised so that the rates of all steps keep their sum."""
        rate = in_force(self.published.rates, progress * self.published.epochs)
        return rate * self.published.epochs / self.epochs

    def weights_at(self, progress: float) -> _Weights:
        """Return each level's loss weight when this share of the run is done."""
        return in_force(self.loss_weights, progress * self.published.epochs)
