"""The Muon optimiser (Jordan et al., 2024) for convolutions, which torch's own version refuses."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised, and scaled so that AdamW's learning rates fit it."""

    def __init__(self, weights: Iterable[Tensor], *, lr: float, weight_decay: float) -> None:
        """Optimise tensors whose first dimension is the layer's output."""
        super().__init__(weights, {'lr': lr, 'weight_decay': weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update the weights from their gradients."""
        for group in self.param_groups:
            for weight in group['params']:
                if 'velocity' not in self.state[weight]:
                    self.state[weight]['velocity'] = torch.zeros_like(weight)
                velocity = self.state[weight]['velocity'].lerp_(weight.grad, 1 - _MOMENTUM)
                update = _orthogonalise(weight.grad.lerp(velocity, _MOMENTUM).flatten(1))
                rate = group['lr'] * 0.2 * math.sqrt(max(update.shape))
                weight.mul_(1 - group['lr'] * group['weight_decay'])
                weight.sub_(update.view(weight.shape), alpha=rate)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Push all singular values towards 1 by Newton-Schulz steps, with Jordan's coefficients."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix
