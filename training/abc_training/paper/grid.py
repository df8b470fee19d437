"""The experiments that `abc-train reproduce` runs."""

from abc_training.paper.datasets import TITLES
from abc_training.paper.experiment import Experiment
from abc_training.paper.networks import NETWORKS
from abc_training.paper.recipe import PaperRecipe


def seeded_pairs(preset: str) -> dict[tuple[str, str], range]:
    """Return the seeds from which a network runs on GTSRB, without CFF and with it."""
    if preset == 'paper':
        return {('hcbase', 'hcours'): range(5), ('hrbase', 'hrours'): range(3)}
    return {('hcbase', 'hcours'): range(3)}


def grid(preset: str, recipe: PaperRecipe) -> list[Experiment]:
    """List the 18 runs of Tables IV and V, then the further ones on GTSRB."""
    runs = [Experiment(dataset, network, preset) for dataset in TITLES for network in NETWORKS]
    runs += [
        Experiment('gtsrb', network, preset, seed)
        for pair, seeds in seeded_pairs(preset).items()
        for seed in seeds[1:]
        for network in pair
    ]
    runs += [
        Experiment('gtsrb', 'hcours', preset, flips=False),
        Experiment('gtsrb', 'hcours', preset, static_weights=True),
    ]
    if preset != 'paper':
        runs.append(Experiment('gtsrb', 'hcours', 'paper', epochs=recipe.full_width_epochs))
    return runs
