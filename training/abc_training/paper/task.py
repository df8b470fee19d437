"""The paper's augmentation and loss, on data that stays on the training device."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy
from abc_training.data.crop_sets import Crops
from abc_training.engine import ranks
from abc_training.engine.loop import share_done
from abc_training.engine.replay import replayed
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
        self._batches = self._weights = torch.empty(0)
        self._batch_loss: nn.Module | None = None
        self.steps_per_epoch = len(crops.labels) // batch_size
        self.memory: dict[str, Tensor] = {}
        if not self.steps_per_epoch:
            raise InputError(f'{len(crops.labels)} pictures do not fill a batch of {batch_size}')

    def loss(self, network: nn.Module, epoch: int, step: int) -> Tensor:
        """Return the loss of this step's batch. The network is the same one at every step."""
        if step == 0:
            self._plan_epoch(epoch)
        inputs = self._batches[step], self._weights[step]
        if self._batch_loss is None:
            batch_loss = _BatchLoss(network, self._crops, self._hierarchy, flips=self._flips)
            self._batch_loss = replayed(batch_loss, *inputs)
        loss: Tensor = self._batch_loss(*inputs)
        return loss

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Return the errors on some training pictures. The test set waits until the end."""
        side = self._crops.pixels.shape[1]
        return training_error_rates(network, self._crops, self._hierarchy, side)

    def _plan_epoch(self, epoch: int) -> None:
        """Put each step's rows and loss weights on the device, so that no step waits for a copy."""
        steps, device = self.steps_per_epoch, self._crops.labels.device
        order = ranks.from_leader(lambda: torch.randperm(len(self._crops.labels)))
        batches = order[: steps * ranks.count() * self._share].view(steps, -1, self._share)
        self._batches = batches[:, ranks.rank()].to(device)
        progress = (share_done(epoch, step, steps, self._plan.epochs) for step in range(steps))
        flat = len(self._hierarchy.levels) == 1
        weights = [(1.0,) if flat else self._plan.weights_at(done) for done in progress]
        self._weights = torch.tensor(weights, device=device)


class _BatchLoss(nn.Module):
    """Equation 1 of the paper, on the given rows of the training set."""

    def __init__(
        self, network: nn.Module, crops: Crops, hierarchy: Hierarchy, *, flips: bool
    ) -> None:
        super().__init__()
        self.network, self._pixels, self._flips = network, crops.pixels, flips
        self._targets = [level_targets(crops.labels, level) for level in hierarchy.levels]

    def forward(self, rows: Tensor, weights: Tensor) -> Tensor:
        levels = self.network(shift_and_flip(self._pixels[rows], flips=self._flips))
        losses = [
            functional.cross_entropy(logits.float(), targets[rows])
            for logits, targets in zip(levels, self._targets, strict=True)
        ]
        return (weights * torch.stack(losses)).sum()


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
