"""The processes that `torchrun` starts for one run. Without it, there is one, and it leads."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from abc_perception.errors import InputError

T = TypeVar('T')
_PATIENCE = timedelta(hours=2)
"""A rank may wait this long while another downloads, mines or exports."""


@contextmanager
def joined(kind: str | None) -> Iterator[torch.device]:
    """Join the other ranks, if any, and yield this one's device: a GPU by default."""
    if kind == 'cuda' and not torch.cuda.is_available():
        raise InputError('torch finds no CUDA device')
    device = torch.device('cpu')
    if kind != 'cpu' and torch.cuda.is_available():
        device = torch.device('cuda', int(os.environ.get('LOCAL_RANK', 0)))
        torch.cuda.set_device(device)
        torch.backends.cudnn.deterministic = True
    if not distributed.is_torchelastic_launched():
        yield device
        return
    distributed.init_process_group('nccl' if device.type == 'cuda' else 'gloo', timeout=_PATIENCE)
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def rank() -> int:
    """Return this process's number, from 0."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def count() -> int:
    """Return the number of processes."""
    return distributed.get_world_size() if distributed.is_initialized() else 1


def leads() -> bool:
    """Whether this is the one process that reads checkpoints and writes results."""
    return rank() == 0


def share_of(batch_size: int, *, least: int = 2) -> int:
    """Split a batch between the ranks, so that a recipe means the same on any number of them."""
    if batch_size % count() or batch_size // count() < least:
        raise InputError(
            f'a batch of {batch_size} cannot be split evenly between {count()} ranks, '
            f'with {least} or more for each'
        )
    return batch_size // count()


def from_leader(read: Callable[[], T]) -> T:
    """Give every rank what the leader reads, so that hosts need no shared disk."""
    values: list[Any] = [read() if leads() else None]
    if count() > 1:
        distributed.broadcast_object_list(values)
    return cast(T, values[0])


@contextmanager
def one_per_host_first() -> Iterator[None]:
    """Hold a host's other ranks back until its first is through, as for a download."""
    first = int(os.environ.get('LOCAL_RANK', 0)) == 0
    if count() > 1 and not first:
        distributed.barrier()
    yield
    if count() > 1 and first:
        distributed.barrier()


def synchronised(network: nn.Module) -> nn.Module:
    """Wrap a network so that its gradients are averaged over the ranks."""
    return DistributedDataParallel(network) if count() > 1 else network


def average(tensor: Tensor) -> None:
    """Replace a tensor by its mean over the ranks."""
    if count() > 1:
        distributed.all_reduce(tensor)
        tensor /= count()
