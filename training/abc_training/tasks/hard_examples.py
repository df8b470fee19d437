"""Draw examples by how hard they last were, so that mining goes on for as long as training does."""

import torch
from torch import Tensor

_CAP = 0.6
"""It keeps a wrongly labelled example from taking over the batches."""


class HardExamples:
    def __init__(self, rows: Tensor, *, floor: float, odds: Tensor | float = 1) -> None:
        """Draw from these rows. The easiest is drawn as if its loss were `floor`."""
        self._rows, self._floor, self._odds = rows, floor, odds
        self.hardness = torch.full_like(rows, _CAP / 2, dtype=torch.float32)
        self._drawn = rows[:0]

    def draw(self, count: int) -> Tensor:
        self._drawn = torch.multinomial(self.hardness * self._odds, count, replacement=True)
        return self._rows[self._drawn]

    def note(self, losses: Tensor) -> None:
        """Take the losses of the rows that were last drawn."""
        self.hardness[self._drawn] = losses.detach().clamp(self._floor, _CAP)
