"""How long and how fast a network trains."""

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat
from torch import nn

from abc_training.engine.muon import Muon
from abc_training.engine.sections import Section


class Pace(Section):
    """The length of a run, and its learning rate."""

    epochs: NonNegativeInt
    """With 0, the network stays as it starts."""
    batch_size: int = Field(ge=8)
    learning_rate: PositiveFloat

    def rate_at(self, progress: float) -> float:
        """Warm up over the first 2% of the run, then fall in a line to zero."""
        return self.learning_rate * min(progress / 0.02, (1 - progress) / 0.98)


class Schedule(Pace):
    """Training from scratch."""

    weight_decay: NonNegativeFloat

    def optimisers(self, network: nn.Module) -> list[torch.optim.Optimizer]:
        """Return Muon for the filters that span several pixels, and AdamW for the rest."""
        filters = [weight for weight in network.parameters() if weight.shape[2:].numel() > 1]
        others = [weight for weight in network.parameters() if weight.shape[2:].numel() == 1]
        rate, decay = self.learning_rate, self.weight_decay
        return [
            Muon(filters, lr=rate, weight_decay=decay),
            torch.optim.AdamW(others, lr=rate, weight_decay=decay / 2, fused=True),
        ]
