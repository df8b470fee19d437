"""Train one of the paper's networks, test it and write its bundle. Run it again to resume."""

from argparse import ArgumentParser, Namespace
from functools import cache, partial
from pathlib import Path

from abc_perception.commands.options import positive
from abc_training.commands.options import add_data_sets, add_preset, add_training, data_set_folder
from abc_training.engine import ranks
from abc_training.engine.files import check_is_new, new_folder
from abc_training.engine.sections import read_section
from abc_training.paper.datasets import TITLES, load_data_set
from abc_training.paper.experiment import Experiment, as_started, run_experiment
from abc_training.paper.networks import NETWORKS
from abc_training.paper.recipe import PaperRecipe


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('network', type=str.lower, choices=NETWORKS)
    parser.add_argument('dataset', type=lambda text: text.lower().replace('-', ''), choices=TITLES)
    parser.add_argument('out', type=Path, metavar='OUT', help="the new bundle's folder")
    add_preset(parser)
    parser.add_argument('--epochs', type=positive, help='compress the schedules to this many')
    parser.add_argument('--seed', default=0, type=int)
    parser.add_argument('--no-flips', action='store_true', help='do not mirror pictures')
    parser.add_argument(
        '--static-weights', action='store_true', help='weigh all levels alike, throughout'
    )
    add_training(parser)
    add_data_sets(parser, TITLES)


def run(options: Namespace) -> int:
    """Write the bundle, and print each level's test accuracy."""
    recipe = read_section(PaperRecipe, options.recipe)
    experiment = Experiment(
        options.dataset,
        options.network,
        options.preset,
        options.seed,
        flips=not options.no_flips,
        static_weights=options.static_weights,
        epochs=options.epochs,
    )
    experiment.resolve(recipe)
    check_is_new(options.out)
    with ranks.joined(options.device) as device:
        data = cache(
            partial(load_data_set, options.dataset, data_set_folder(options, options.dataset))
        )
        data(experiment.side(recipe))  # So that every rank meets a fault in the data.
        started = ranks.from_leader(lambda: as_started(experiment, recipe, data, options.work))
        bundle = run_experiment(started, recipe, data(started.side(recipe)), options.work, device)
        if ranks.leads():
            with new_folder(options.out) as folder:
                bundle.save(folder)
            scores = ', '.join(f'{score:.2f}%' for score in bundle.about['test_accuracy_%'])
            print(f'Wrote {options.out}. Test accuracy, coarse to fine: {scores}.')
    return 0
