"""The paper's augmentation and loss, on data that stays on the training device."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy
from abc_training.data.crop_sets import Crops
from abc_training.engine import ranks
from abc_training.paper.networks import SIDE
from abc_training.paper.recipe import Plan
from abc_training.tasks.classifier import level_targets, training_error_rates

_SHIFT = 0.1


class PaperTask:
    """Every picture once an epoch, shifted and mirrored, under the weighted sum of the losses."""

    def __init__(
        self,
        crops: Crops,
        hierarchy: Hierarchy,
        plan: Plan,
        *,
        batch_size: int,
        flips: bool,
    ) -> None:
        """Take training crops that are already on the training device."""
        self._crops, self._hierarchy, self._plan, self._flips = crops, hierarchy, plan, flips
        self._share = ranks.share_of(batch_size)
        self._batches = torch.empty(0)
        self.steps_per_epoch = len(crops.labels) // batch_size
        self.memory: dict[str, Tensor] = {}
        if not self.steps_per_epoch:
            raise InputError(f'{len(crops.labels)} pictures do not fill a batch of {batch_size}')

    def loss(self, network: nn.Module, epoch: int, step: int) -> Tensor:
        """Return equation 1 of the paper. A flat network has the fine class's loss alone."""
        if step == 0:
            order = ranks.from_leader(lambda: torch.randperm(len(self._crops.labels)))
            shape = self.steps_per_epoch, ranks.count(), self._share
            batches = order[: shape[0] * shape[1] * shape[2]].view(shape)
            self._batches = batches[:, ranks.rank()].to(self._crops.labels.device)
        batch = self._crops[self._batches[step]]
        levels = network(shift_and_flip(batch.pixels, flips=self._flips))
        progress = (epoch + (step + 0.5) / self.steps_per_epoch) / self._plan.epochs
        weights = self._plan.weights_at(progress) if len(levels) > 1 else (1.0,)
        losses = [
            weight * functional.cross_entropy(logits.float(), level_targets(batch.labels, level))
            for weight, logits, level in zip(weights, levels, self._hierarchy.levels, strict=True)
        ]
        return torch.stack(losses).sum()

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Return the errors on some training pictures. The test set waits until the end."""
        return training_error_rates(network, self._crops, self._hierarchy, SIDE)


def shift_and_flip(pixels: Tensor, *, flips: bool) -> Tensor:
    """Shift each picture by up to a tenth of its side, repeating its edge, and mirror half."""
    count, side, device = len(pixels), pixels.shape[1], pixels.device
    most = int(_SHIFT * side)
    shifts = torch.randint(-most, most + 1, (2, count, 1), device=device)
    rows, columns = (torch.arange(side, device=device) + shifts).clamp(0, side - 1)
    mirrored = torch.rand(count, 1, device=device) < (0.5 if flips else 0)
    columns = torch.where(mirrored, columns.flip(1), columns)
    pictures = torch.arange(count, device=device)
    return pixels[pictures[:, None, None], rows[:, :, None], columns[:, None, :]]
