"""Replay a training step as CUDA graphs, since launching its small kernels takes most of it."""

from copy import deepcopy
from typing import cast

import torch
from torch import Tensor, nn

from abc_training.engine import ranks


def replayed(module: nn.Module, *example: Tensor) -> nn.Module:
    """Record the module's forward and backward passes, if one process trains it on a GPU.

    Its inputs must keep the example's shapes, and it must never copy to or from the host.
    """
    device = example[0].device
    if device.type != 'cuda' or ranks.count() > 1:
        return module
    # torch records on a stream of its own, and would then warn that the gradients go through it.
    torch.autograd.graph.set_warn_on_accumulate_grad_stream_mismatch(False)
    # Recording runs a few steps, which must leave no trace in the statistics or random numbers.
    state = deepcopy(module.state_dict())
    with torch.random.fork_rng([device]):
        recorded = torch.cuda.make_graphed_callables(module, tuple(x.clone() for x in example))
    module.load_state_dict(state)
    return cast(nn.Module, recorded)
