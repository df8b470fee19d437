"""The settings of a fine-tuning run."""

import math
from pathlib import Path

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt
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
    hall_share: float = Field(0.4, gt=0, le=1)

    def for_hall_only(self) -> 'FinetuneRecipe':
        """Return the gentler recipe for material with no sign in it. It leaves the proposer be."""
        scenes = math.ceil(self.hall_share * self.mining.scenes)
        rate = self.hall_share * self.classifier.learning_rate
        changes = {
            'classifier': self.classifier.model_copy(update={'learning_rate': rate}),
            'proposer': self.proposer.model_copy(update={'epochs': 0}),
            'mining': self.mining.model_copy(update={'scenes': scenes, 'road_passes': 2}),
            'steps_per_epoch': math.ceil(self.hall_share * self.steps_per_epoch),
        }
        return self.model_copy(update=changes)
