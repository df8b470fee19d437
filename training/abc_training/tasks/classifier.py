"""Teach the ABC network every level at once, and level 1 to reject background."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from abc_perception.hierarchy import Hierarchy, Level
from abc_training.data.crop_sets import Crops
from abc_training.data.labels import BACKGROUND, FOREIGN
from abc_training.engine import ranks
from abc_training.scratch.recipe import ClassifierRecipe
from abc_training.tasks.augmentation import augment

_SMOOTHING = 0.05
_SAMPLE = 1000


class ClassifierTask:
    """The paper's weighted loss, on batches of GTSRB photos, mined signs and mined background.

    Background is drawn by how hard it last was, so mining goes on for as long as training does.
    """

    def __init__(
        self,
        photos: Crops,
        mined: Crops,
        validation: Crops,
        recipe: ClassifierRecipe,
        hierarchy: Hierarchy,
    ) -> None:
        """Take crops that are already on the training device."""
        self._photos, self._mined, self._validation = photos, mined, validation
        self._recipe, self._hierarchy = recipe, hierarchy
        self._signs = (mined.labels != BACKGROUND).nonzero()[:, 0]
        self._background = (mined.labels == BACKGROUND).nonzero()[:, 0]
        self._photo_odds = photos.labels.bincount().float().rsqrt()[photos.labels]
        eighth = ranks.share_of(recipe.schedule.batch_size, least=8) // 8
        self._counts = (3 * eighth, 2 * eighth, 3 * eighth)
        self.steps_per_epoch = max(len(photos.labels) // (self._counts[0] * ranks.count()), 1)
        self.memory = {'hardness': torch.full_like(self._background, 0.3, dtype=torch.float32)}

    def loss(self, network: nn.Module, epoch: int, step: int) -> Tensor:
        """Return the sum of the levels' losses, under this epoch's weights."""
        photo_count, sign_count, background_count = self._counts
        photos = torch.multinomial(self._photo_odds, photo_count, replacement=True)
        hard = torch.multinomial(self.memory['hardness'], background_count, replacement=True)
        signs = self._signs[torch.randint(len(self._signs), (sign_count,))]
        mined = torch.cat([signs, self._background[hard]])
        pixels = torch.cat([self._photos.pixels[photos], self._mined.pixels[mined]])
        labels = torch.cat([self._photos.labels[photos], self._mined.labels[mined]])

        levels = network(augment(pixels, self._recipe.crop_size), photo_count + sign_count)
        losses = level_losses([logits.float() for logits in levels], labels, self._hierarchy)
        # The cap keeps a real sign that GTSDB left unlabelled from taking over the batches.
        self.memory['hardness'][hard] = losses[0][-background_count:].detach().clamp(0.01, 0.6)
        weights = self._recipe.weights_at(epoch)
        return torch.stack([w * loss.mean() for w, loss in zip(weights, losses, strict=True)]).sum()

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Return each level's error rate in percent on held-out crops."""
        return error_rates(network, self._validation, self._hierarchy)


def error_rates(network: nn.Module, crops: Crops, hierarchy: Hierarchy) -> dict[str, float]:
    """Return each level's error rate in percent."""
    pairs = labelled_logits(predict(network, crops.pixels), crops.labels, hierarchy)
    return {
        f'level{number}_error_%': 100 * (logits.argmax(1) != truth).double().mean().item()
        for number, (logits, truth) in enumerate(pairs, 1)
    }


def training_error_rates(
    network: nn.Module, crops: Crops, hierarchy: Hierarchy, size: int
) -> dict[str, float]:
    """Return the error rates on an even sample of training crops, at the network's size."""
    sample = crops[:: len(crops.labels) // _SAMPLE + 1].resized(size)
    rates = error_rates(network, sample, hierarchy)
    return {f'training_{name}': rate for name, rate in rates.items()}


def level_losses(levels: list[Tensor], labels: Tensor, hierarchy: Hierarchy) -> list[Tensor]:
    """Return each level's cross-entropy for each of its rows."""
    losses = []
    for index, logits in enumerate(levels):
        own = labels[: len(logits)]
        truth = level_targets(own, hierarchy.levels[index])
        if index == 0:
            urgent = torch.tensor([*hierarchy.levels[0].urgent, False], device=logits.device)
            foreign = logits.logsumexp(1) - logits[:, ~urgent].logsumexp(1)
            known = functional.cross_entropy(logits, truth, reduction='none')
        else:
            foreign = -0.3 * logits.log_softmax(1).mean(1)
            known = functional.cross_entropy(
                logits, truth, reduction='none', label_smoothing=_SMOOTHING
            )
        losses.append(torch.where(own == FOREIGN, foreign, known))
    return losses


@torch.no_grad()
def predict(network: nn.Module, pixels: Tensor) -> list[Tensor]:
    """Return every level's logits for any number of crops."""
    batches = [network(batch) for batch in torch.split(pixels, 256)]
    return [torch.cat(level) for level in zip(*batches, strict=True)]


def labelled_logits(
    levels: list[Tensor], labels: Tensor, hierarchy: Hierarchy
) -> list[tuple[Tensor, Tensor]]:
    """Pair each level's logits with its true ids, for the rows that have one at that level."""
    pairs = []
    for index, logits in enumerate(levels):
        rows = labels != FOREIGN if index == 0 else labels >= 0
        pairs.append((logits[rows], level_targets(labels[rows], hierarchy.levels[index])))
    return pairs


def level_targets(labels: Tensor, level: Level) -> Tensor:
    """Turn fine class ids into a level's own. Background comes after its labels."""
    ids = torch.tensor(level.of_class, device=labels.device)[labels.clamp(min=0)]
    return torch.where(labels == BACKGROUND, len(level.labels), ids)
