"""The settings of a fine-tuning run."""

from pathlib import Path

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt
from torch import nn

from abc_training.engine.schedules import Pace
from abc_training.engine.sections import Section
from abc_training.tasks.mining import MiningRecipe

FINETUNE_RECIPE = Path(__file__).parents[1] / 'recipes' / 'finetune.yaml'
_HEAD_FACTOR = 5


class GentleSchedule(Pace):
    """Training that moves trained weights no further than it must."""

    def optimisers(self, network: nn.Module) -> list[torch.optim.Optimizer]:
        """Return Adam, faster for the heads, which have new outputs to learn."""
        weights = list(network.named_parameters())
        heads = [weight for name, weight in weights if '.head.' in name]
        rest = [weight for name, weight in weights if '.head.' not in name]
        groups = [{'params': rest}, {'params': heads, 'rate_factor': _HEAD_FACTOR}]
        return [torch.optim.Adam(groups, fused=True)]  # type: ignore[arg-type]


class FinetuneRecipe(Section):
    """The content of `recipes/finetune.yaml`."""

    seed: NonNegativeInt
    scenes: PositiveInt
    proposer: GentleSchedule
    mining: MiningRecipe
    steps_per_epoch: PositiveInt
    classifier: GentleSchedule
    distillation: NonNegativeFloat
