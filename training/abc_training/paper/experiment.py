"""One of the paper's networks on one data set: train it, test it, and export it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from abc_perception.benchmarks.timing import hardware
from abc_perception.bundle import Bundle, Preprocessing, Thresholds
from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy
from abc_training.data.credits import CREDITS
from abc_training.engine import ranks
from abc_training.engine.files import fingerprint
from abc_training.engine.loop import fit, working_precision
from abc_training.export.graphs import export_stages
from abc_training.export.measures import stage_costs
from abc_training.models.skeleton import AbcNetwork
from abc_training.paper.datasets import DataSet
from abc_training.paper.networks import NETWORKS, SIDE, build_network
from abc_training.paper.recipe import PaperRecipe, Plan, Rates, Size
from abc_training.paper.task import PaperTask
from abc_training.tasks.classifier import error_rates

_STATIC_WEIGHTS = {0: (1 / 3, 1 / 3, 1 / 3)}


@dataclass(frozen=True)
class Experiment:
    """What to run."""

    dataset: str
    network: str
    preset: str
    seed: int = 0
    flips: bool = True
    static_weights: bool = False
    epochs: int | None = None
    """In place of the preset's."""
    as_first_read: bool = False
    """With version 0.1's wide exits and pictures of 32 pixels, only to finish such a checkpoint."""

    @property
    def name(self) -> str:
        """Name the experiment's files."""
        parts = [self.dataset, self.network, self.preset, f'seed{self.seed}']
        parts += [] if self.flips else ['no_flips']
        parts += ['static_weights'] if self.static_weights else []
        parts += [f'{self.epochs}_epochs'] if self.epochs else []
        return '-'.join(parts)

    def settings(self, recipe: PaperRecipe) -> dict[str, Any]:
        """Return everything that determines the result, apart from the data, as JSON values."""
        width, plan = self.resolve(recipe)
        choices, design = asdict(self), NETWORKS[self.network]
        # Version 0.1's settings name no exits or side, and its checkpoints are found by them.
        del choices['as_first_read']
        if design.family == 'cnn' and design.hierarchical and not self.as_first_read:
            choices['exits'] = 'as wide as the trunk'
        if (side := self.side(recipe)) != SIDE:
            choices['side'] = side
        return choices | {
            'width': width,
            'epochs': plan.epochs,
            'batch_size': recipe.batch_size,
            'momentum': plan.momentum,
            'published_schedule': plan.published.model_dump(mode='json'),
            'loss_weights': {str(epoch): list(row) for epoch, row in plan.loss_weights.items()},
        }

    def checkpoint(self, recipe: PaperRecipe, data: DataSet, work: Path) -> Path:
        """Name the checkpoint after the settings and the training pictures."""
        return work / f'{self.name}-{fingerprint(self.settings(recipe), data.mean.tolist())}.pt'

    def side(self, recipe: PaperRecipe) -> int:
        """Return that of the pictures, in pixels."""
        sides = {} if self.as_first_read else recipe.sides.get(self.dataset, {})
        return sides.get(NETWORKS[self.network].family, SIDE)

    def resolve(self, recipe: PaperRecipe) -> tuple[int, Plan]:
        """Look up the network's width and its schedules."""
        family = NETWORKS[self.network].family
        size: Size | None = recipe.presets.get(self.preset, {}).get(family)
        rates: Rates | None = recipe.schedules.get(self.dataset, {}).get(family)
        if not size:
            choices = ', '.join(recipe.presets)
            raise InputError(f'no preset "{self.preset}" for a {family}; the recipe has {choices}')
        if not rates:
            raise InputError(f'the recipe has no schedule for a {family} on {self.dataset}')
        weights = _STATIC_WEIGHTS if self.static_weights else recipe.loss_weights
        epochs = self.epochs or size.epochs or rates.epochs
        return size.width, Plan(epochs, rates, recipe.momentum, weights)


def as_started(
    experiment: Experiment, recipe: PaperRecipe, data: Callable[[int], DataSet], work: Path
) -> Experiment:
    """Return it as first read, if only such a checkpoint exists. `data` takes the side."""
    older = replace(experiment, as_first_read=True)
    own, other = (r.checkpoint(recipe, data(r.side(recipe)), work) for r in (experiment, older))
    if own.exists() or not other.exists():
        return experiment
    print(f"Going on from {other}, with an earlier version's network. Move it away to train anew.")
    return older


def run_experiment(
    experiment: Experiment, recipe: PaperRecipe, data: DataSet, work: Path, device: torch.device
) -> Bundle:
    """Train or resume, and return a bundle whose `about` holds the last epoch's test accuracy."""
    design, (width, plan) = NETWORKS[experiment.network], experiment.resolve(recipe)
    hierarchy = data.hierarchy if design.hierarchical else data.hierarchy.flattened()
    classes = [len(level.labels) for level in data.hierarchy.levels]

    def task() -> PaperTask:
        crops = data.training.to(device)
        return PaperTask(
            crops, hierarchy, plan, batch_size=recipe.batch_size, flips=experiment.flips
        )

    torch.manual_seed(experiment.seed)
    network = build_network(design, width, classes, data.mean, wide_exits=experiment.as_first_read)
    checkpoint = experiment.checkpoint(recipe, data, work)
    history = fit(network, task, plan, checkpoint=checkpoint, seed=experiment.seed, device=device)
    errors = error_rates(network, data.test, hierarchy)
    about = {
        'experiment': experiment.settings(recipe),
        'test_accuracy_%': [round(100 - error, 2) for error in errors.values()],
        'pictures': {'training': len(data.training.labels), 'test': len(data.test.labels)},
        'last_epoch': {key: round(x, 3) for key, x in history[-1].items() if key != 'seconds'},
        'fastest_epoch_s': round(min(row['seconds'] for row in history), 1),
        'machine': {
            'name': torch.cuda.get_device_name() if device.type == 'cuda' else hardware()['name'],
            'threads': torch.get_num_threads(),
            'ranks': ranks.count(),
            'precision': str(working_precision(device) or torch.float32),
        },
        'data_credits': [CREDITS[experiment.dataset]],
    }
    return as_bundle(network, hierarchy, data.test.pixels[:64], about)


def as_bundle(
    network: AbcNetwork, hierarchy: Hierarchy, crops: torch.Tensor, about: dict[str, Any]
) -> Bundle:
    """Export and verify. With no validation set, the confidences stay uncalibrated."""
    side = crops.shape[1]
    return Bundle(
        hierarchy,
        Preprocessing(side, crop_margin=0.0),
        Thresholds(0.5, 0.5, 0.5, 0.5),  # On crops, the best guess is always given.
        rejects_background=False,
        networks=export_stages(network, [1.0] * len(network.stages), crops),
        about=about | {'multiply_adds': stage_costs(network.stages, side)},
    )
