"""Temperature scaling (Guo et al., 2017), so that a confidence means what it says."""

import torch
from torch import Tensor
from torch.nn import functional


def fit_temperature(logits: Tensor, truth: Tensor) -> float:
    """Return the divisor of the logits that gives held-out data the highest likelihood."""
    candidates = torch.logspace(-1.5, 2, 141, base=2).tolist()
    return float(min(candidates, key=lambda t: functional.cross_entropy(logits / t, truth).item()))
