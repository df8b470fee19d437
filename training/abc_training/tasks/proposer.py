"""Teach the proposer where signs are."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from abc_perception.arrays import Array
from abc_perception.vision.boxes import centres, sizes
from abc_perception.vision.proposer import BASE_SIZE, CELL, halve
from abc_training.data.labels import BACKGROUND, FOREIGN
from abc_training.data.scenes import SIDE, Scene, SceneMaker
from abc_training.engine import ranks

_CELLS = SIDE // 2 // CELL
_OWN_SIZES = (6.5, 43)
"""Signs of these sizes must be found. Those up to `_TOO_LARGE` may be; the next scale has them."""
_TOO_LARGE = 64
_DISTILLATION, _LEAST_WEIGHT = 2.0, 0.002
_ELSEWHERE, _NEAR, _CENTRE = 0, 0.5, 1


class ProposerTask:
    """Focal loss on the cells at a sign's centre, and L1 loss on the boxes of those around it."""

    def __init__(
        self,
        training: SceneMaker,
        validation: SceneMaker,
        rng: np.random.Generator,
        device: torch.device,
        *,
        scenes: int,
        batch_size: int,
        teacher: nn.Module | None = None,
    ) -> None:
        """Compose all scenes, and keep them on the device.

        With a `teacher`, cells away from any sign are also held to its answers.
        """
        self._batch_size, self._teacher = ranks.share_of(batch_size), teacher
        self._pictures, self._targets = _compose(training, scenes, rng, device)
        self._validation = _compose(validation, min(scenes, 500), rng, device)
        self.steps_per_epoch = max(scenes // batch_size, 1)
        self.memory: dict[str, Tensor] = {}

    def loss(self, network: nn.Module, epoch: int, step: int) -> Tensor:
        """Return the loss on a random batch, which is mirrored half of the time."""
        rows = torch.randint(len(self._pictures), (self._batch_size,))
        pictures, targets = self._pictures[rows], self._targets[rows].float()
        if torch.rand(()) < 0.5:
            pictures, targets = pictures.flip(2), targets.flip(3)
            targets[:, 1] *= -1
        if self._teacher is None:
            heat, box = _losses(network(pictures).float(), targets)
            return heat + box
        maps = network.eval()(pictures).float()  # Batch norm keeps its statistics of real roads.
        heat, box = _losses(maps, targets)
        with torch.no_grad():
            taught = self._teacher(pictures)[:, 0].float()
        # What the teacher half believes in stands for the faint real signs that no scene has.
        weight = (_LEAST_WEIGHT + taught.sigmoid()) * (targets[:, 0] == _ELSEWHERE)
        drift: Tensor = ((maps[:, 0] - taught).square() * weight).sum() / weight.sum()
        return heat + box + _DISTILLATION * drift

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Return both losses on scenes made from held-out material."""
        pictures, targets = self._validation
        heat, box = _losses(network(pictures), targets.float())
        return {'validation_heat_loss': heat.item(), 'validation_box_loss': box.item()}


def target_maps(scene: Scene) -> Array:
    """Return the maps that the network should give, with each cell's role in place of its logit."""
    maps = np.zeros((5, _CELLS, _CELLS), np.float32)
    grid = np.mgrid[:_CELLS, :_CELLS][::-1] + 0.5
    boxes = scene.boxes / 2
    for centre, size, label in zip(centres(boxes), sizes(boxes), scene.labels, strict=True):
        side = size.max()
        if label == BACKGROUND or side > _TOO_LARGE:
            continue
        offset = centre[:, None, None] / CELL - grid
        distance = np.abs(offset).max(axis=0)
        near = (distance < max(1.3, 0.27 * side / CELL)) & (maps[0] != _CENTRE)
        maps[0, near] = _NEAR
        maps[1:3, near] = offset[:, near]
        maps[3:, near] = np.log(size / BASE_SIZE)[:, None]
        if label != FOREIGN and _OWN_SIZES[0] <= side <= _OWN_SIZES[1]:
            maps[0, distance < max(0.7, 0.11 * side / CELL)] = _CENTRE
    return maps


def _compose(
    maker: SceneMaker, count: int, rng: np.random.Generator, device: torch.device
) -> tuple[Tensor, Tensor]:
    pictures = np.empty((count, SIDE // 2, SIDE // 2, 3), np.uint8)
    targets = np.empty((count, 5, _CELLS, _CELLS), np.float16)
    for index in trange(count, desc='composing scenes', leave=False, disable=None):
        scene = maker.make(rng)
        pictures[index], targets[index] = halve(scene.picture), target_maps(scene)
    return torch.from_numpy(pictures).to(device), torch.from_numpy(targets).to(device)


def _losses(maps: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    role = targets[:, 0]
    wanted = (role == _CENTRE).float()
    entropy = functional.binary_cross_entropy_with_logits(maps[:, 0], wanted, reduction='none')
    focus = (wanted - maps[:, 0].sigmoid()).square() * (role != _NEAR)
    heat = (entropy * focus).sum() / wanted.sum().clamp(min=1)

    error = (maps[:, 1:] - targets[:, 1:]).abs()
    offset = error[:, :2].sum(1) * (CELL / BASE_SIZE) / targets[:, 3:].amax(1).exp()
    box = ((1.5 * offset + error[:, 2:].sum(1)) * role).sum() / role.sum().clamp(min=1)
    return heat, box
