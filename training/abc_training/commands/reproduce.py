"""Run the paper's grid, and write its tables and Figure 5. Run it again to resume."""

from argparse import ArgumentParser, Namespace
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from abc_perception.errors import InputError
from abc_training.commands.options import add_data_sets, add_preset, add_training, data_set_folder
from abc_training.engine import ranks
from abc_training.engine.files import new_folder, replacing
from abc_training.engine.sections import read_section
from abc_training.paper.datasets import TITLES, DataSet, load_data_set
from abc_training.paper.experiment import run_experiment
from abc_training.paper.grid import grid
from abc_training.paper.recipe import PaperRecipe
from abc_training.paper.results import Results
from abc_training.paper.tables import tables
from abc_training.paper.timing import write_figure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('out', type=Path, metavar='OUT', help='the folder for the results')
    add_preset(parser)
    parser.add_argument(
        '--only',
        action='append',
        metavar='PATTERN',
        help="just the runs with such a name, like 'gtsrb-hc*', and no Figure 5",
    )
    add_training(parser)
    add_data_sets(parser, TITLES)


def run(options: Namespace) -> int:
    """Do the runs that OUT has no result of, and rewrite the tables after each."""
    recipe = read_section(PaperRecipe, options.recipe)
    experiments = grid(options.preset, recipe)
    results = Results(options.out / 'runs', recipe)
    chosen = [e for e in experiments if any(fnmatch(e.name, p) for p in options.only or ['*'])]
    if not chosen:
        raise InputError(f'--only matches none of: {" ".join(e.name for e in experiments)}')

    @cache
    def data_set(name: str, side: int) -> DataSet:
        return load_data_set(name, data_set_folder(options, name), side)

    def write_tables() -> None:
        text = tables(options.preset, experiments, results)
        with replacing(options.out / 'tables.md') as stream:
            stream.write(text.encode())

    with ranks.joined(options.device) as device:
        left = ranks.from_leader(lambda: [e for e in chosen if not results.get(e)])
        # A fault in the last data set is named now, and not in some hours.
        sets = [data_set(experiment.dataset, experiment.side(recipe)) for experiment in left]
        for experiment, data in zip(left, sets, strict=True):
            bundle = run_experiment(experiment, recipe, data, options.work, device)
            if ranks.leads():
                if not (path := results.bundle_path(experiment, options.work)).exists():
                    with new_folder(path) as folder:
                        bundle.save(folder)
                results.put(experiment, bundle.about)
                write_tables()
        if not ranks.leads():
            return 0
    write_tables()
    if not options.only:
        write_figure(options.out, recipe)
    print(f'Wrote {options.out}. Bundles, checkpoints and curves are in {options.work}.')
    return 0
