"""Options that several subcommands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from abc_training.data.downloads import downloaded
from abc_training.engine import ranks
from abc_training.paper.recipe import PAPER_RECIPE


def add_training(parser: ArgumentParser) -> None:
    """Add the options that say where a run works."""
    parser.add_argument(
        '--work', default='runs', type=Path, help='for checkpoints and curves (default: runs)'
    )
    parser.add_argument('--device', choices=('cpu', 'cuda'), help='default: cuda if there is a GPU')


def add_data_sets(parser: ArgumentParser, names: Iterable[str]) -> None:
    """Add the options that `data_set_folder` reads."""
    parser.add_argument(
        '--data',
        default='~/.cache/abc_perception',
        type=Path,
        help='for downloads (default: %(default)s)',
    )
    for name in names:
        parser.add_argument(
            f'--{name}', type=Path, metavar='FOLDER', help='use this copy; do not download'
        )


def add_preset(parser: ArgumentParser) -> None:
    """Add the choice of the size at which the paper's networks are trained."""
    parser.add_argument(
        '--preset', default='small', help='small, or paper for the published size (default: small)'
    )
    parser.add_argument(
        '--recipe', default=PAPER_RECIPE, type=Path, help="YAML (default: the paper's)"
    )


def data_set_folder(options: Namespace, name: str) -> Path:
    """Return the folder that the user named, or else download the data set."""
    if folder := getattr(options, name):
        return Path(folder)
    with ranks.one_per_host_first():
        return downloaded(name, options.data.expanduser())
