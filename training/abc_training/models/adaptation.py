"""Fit a trained ABC network to another hierarchy, of any depth, keeping what it knows."""

from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from abc_perception.evaluation.labels.names import matching_classes
from abc_perception.hierarchy import Hierarchy, Level
from abc_training.models.skeleton import AbcNetwork, Stage


@dataclass(frozen=True)
class Adapted:
    """A network for the new hierarchy, and where its parts came from."""

    network: AbcNetwork
    origins: list[int]
    """For each level, the old stage whose exit it has."""
    inherited: list[Tensor]
    """For each level, which outputs began as old ones."""


class _PassedThrough(nn.Module):
    """A stage that has lost its level, but still shapes the features of the next."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage = stage
        stage.head = nn.Identity()
        stage.locator = None
        if stage.feedback is None:
            stage.branch = nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        passed: Tensor = self.stage(features)[-1]
        return passed


def kept_classes(old: Hierarchy, new: Hierarchy) -> dict[int, int]:
    """Map the new id of each class that both hierarchies name to its old id."""
    return matching_classes(new.levels[-1].labels, old)


def adapt_heads(base: AbcNetwork, old: Hierarchy, new: Hierarchy) -> Adapted:
    """With fewer levels, join the last stages. With more, add exits to the last trunk."""
    stages = [stage for stage in deepcopy(base).stages if isinstance(stage, Stage)]
    depth, last = len(new.levels), stages[-1]
    if depth < len(stages):
        last.trunk = nn.Sequential(*map(_PassedThrough, stages[depth - 1 : -1]), last.trunk)
        origins = [*range(depth - 1), len(stages) - 1]
        stages = [*stages[: depth - 1], last]
    else:
        origins = [min(index, len(stages) - 1) for index in range(depth)]
        for _ in range(depth - len(stages)):
            stages.append(Stage(nn.Identity(), deepcopy(last.branch), last.head, None))

    kept, inherited = kept_classes(old, new), []
    for index, (stage, level, origin) in enumerate(zip(stages, new.levels, origins, strict=True)):
        sources = _sources(level, old.levels[origin], kept)
        if index == 0:
            sources.append({len(old.levels[0].labels)} if origin == 0 else set())
        assert isinstance(stage.head, nn.Linear)
        stage.head = _new_head(stage.head, sources)
        inherited.append(torch.tensor([bool(rows) for rows in sources]))
    return Adapted(AbcNetwork(stages).eval(), origins, inherited)


def _sources(level: Level, old_level: Level, kept: dict[int, int]) -> list[set[int]]:
    """For each label, find the old outputs that stood for its classes."""
    sources: list[set[int]] = [set() for _ in level.labels]
    for new_id, old_id in kept.items():
        sources[level.of_class[new_id]].add(old_level.of_class[old_id])
    return sources


@torch.no_grad()
def _new_head(old: nn.Linear, sources: list[set[int]]) -> nn.Linear:
    head = nn.Linear(old.in_features, len(sources))
    for row, rows in enumerate(sources):
        chosen = sorted(rows) or list(range(old.out_features))
        head.weight[row], head.bias[row] = old.weight[chosen].mean(0), old.bias[chosen].mean()
    return head
