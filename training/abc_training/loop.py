"""The training loop that both networks share: seeded, checkpointed after every epoch."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from tqdm import tqdm, trange

from abc_training.curves import plot_curves
from abc_training.files import replacing
from abc_training.muon import Muon
from abc_training.recipe import Schedule


class Task(Protocol):
    """A network's data and loss."""

    steps_per_epoch: int
    memory: dict[str, Tensor]
    """What the task learns about its data. It is checkpointed with the network."""

    def loss(self, network: nn.Module, epoch: int) -> Tensor:
        """Draw a batch with torch's global generator, and return its loss."""

    def validate(self, network: nn.Module) -> dict[str, float]:
        """Measure the network on held-out data."""


def fit(
    network: nn.Module,
    make_task: Callable[[], Task],
    schedule: Schedule,
    *,
    checkpoint: Path,
    seed: int,
    device: torch.device,
) -> None:
    """Train the network, going on from the checkpoint if there is one, and leave it on the CPU.

    A resumed run gives the same weights as an unbroken one. A finished one never builds its task.
    """
    saved = torch.load(checkpoint, 'cpu', weights_only=True) if checkpoint.exists() else None
    history: list[dict[str, float]] = saved['history'] if saved else []
    if saved:
        network.load_state_dict(saved['network'])
    if len(history) == schedule.epochs:
        network.eval()
        return

    task = make_task()
    network.to(device)
    optimisers = _optimisers(network, schedule)
    if saved:
        task.memory = {name: tensor.to(device) for name, tensor in saved['memory'].items()}
        for optimiser, state in zip(optimisers, saved['optimisers'], strict=True):
            optimiser.load_state_dict(state)

    for epoch in range(len(history), schedule.epochs):
        torch.manual_seed(seed * 10_000 + epoch)
        network.train()
        total = torch.zeros((), device=device)
        title = f'{checkpoint.stem} {epoch + 1}/{schedule.epochs}'
        for step in trange(task.steps_per_epoch, desc=title, leave=False, disable=None):
            progress = (epoch + (step + 0.5) / task.steps_per_epoch) / schedule.epochs
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
                loss = task.loss(network, epoch)
            network.zero_grad()
            torch.autograd.backward(loss)
            for optimiser in optimisers:
                optimiser.param_groups[0]['lr'] = schedule.learning_rate * _ramp(progress)
                optimiser.step()
            total += loss.detach()

        network.eval()
        with torch.no_grad():
            history.append({'loss': total.item() / task.steps_per_epoch, **task.validate(network)})
        state = {
            'network': network.state_dict(),
            'optimisers': [optimiser.state_dict() for optimiser in optimisers],
            'memory': task.memory,
            'history': history,
        }
        with replacing(checkpoint) as stream:
            torch.save(state, stream)
        plot_curves(history, checkpoint.with_suffix('.png'))
        tqdm.write('  '.join([title, *(f'{name} {x:.4g}' for name, x in history[-1].items())]))
    network.cpu()


def _optimisers(network: nn.Module, schedule: Schedule) -> list[torch.optim.Optimizer]:
    filters = [weight for weight in network.parameters() if weight.shape[2:] == (3, 3)]
    others = [weight for weight in network.parameters() if weight.shape[2:] != (3, 3)]
    rate, decay = schedule.learning_rate, schedule.weight_decay
    return [
        Muon(filters, lr=rate, weight_decay=decay),
        torch.optim.AdamW(others, lr=rate, weight_decay=decay / 2, fused=True),
    ]


def _ramp(progress: float) -> float:
    """Warm up over the first 2% of the run, then fall in a line to zero."""
    return min(progress / 0.02, (1 - progress) / 0.98)


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == 'cuda':
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get('avx512_bf16'))
