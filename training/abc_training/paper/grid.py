"""The experiments that `abc-train reproduce` runs."""

from abc_training.paper.datasets import TITLES
from abc_training.paper.experiment import Experiment
from abc_training.paper.networks import NETWORKS
from abc_training.paper.recipe import PaperRecipe

SEEDS = (0, 1, 2)


def grid(preset: str, recipe: PaperRecipe) -> list[Experiment]:
    """List the 18 runs of Tables IV and V, then the further ones on GTSRB."""
    runs = [Experiment(dataset, network, preset) for dataset in TITLES for network in NETWORKS]
    runs += [
        Experiment('gtsrb', network, preset, seed)
        for seed in SEEDS[1:]
        for network in ('hcbase', 'hcours')
    ]
    runs += [
        Experiment('gtsrb', 'hcours', preset, flips=False),
        Experiment('gtsrb', 'hcours', preset, static_weights=True),
    ]
    if preset != 'paper':
        runs.append(Experiment('gtsrb', 'hcours', 'paper', epochs=recipe.full_width_epochs))
    return runs
