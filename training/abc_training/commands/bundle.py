"""Train, calibrate, export and verify a whole bundle. Run it again to resume."""

import shutil
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import torch

from abc_perception.errors import InputError
from abc_training.data.downloads import ARCHIVES, downloaded
from abc_training.data.material import Folders
from abc_training.measures import validation_scores
from abc_training.recipe import SHIPPED, load_recipe
from abc_training.run import Run
from abc_training.trainable import save_weights


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('out', type=Path, metavar='OUT', help="the new bundle's folder")
    parser.add_argument(
        '--recipe', default=SHIPPED, type=Path, help="YAML (default: the shipped model's)"
    )
    parser.add_argument(
        '--work', default='runs', type=Path, help='for checkpoints and curves (default: runs)'
    )
    parser.add_argument(
        '--data',
        default='~/.cache/abc_perception',
        type=Path,
        help='for downloads (default: %(default)s)',
    )
    for name in ARCHIVES:
        parser.add_argument(
            f'--{name}', type=Path, metavar='FOLDER', help='use this copy; do not download'
        )
    parser.add_argument('--device', choices=('cpu', 'cuda'), help='default: cuda if there is a GPU')


def run(options: Namespace) -> int:
    """Write the bundle, with its trainable weights in it."""
    recipe, hierarchy = load_recipe(options.recipe)
    if options.out.exists():
        raise InputError(
            f'{options.out} exists, and a bundle is never overwritten; name a new folder'
        )
    if options.device == 'cuda' and not torch.cuda.is_available():
        raise InputError('torch finds no CUDA device')
    device = torch.device(options.device or ('cuda' if torch.cuda.is_available() else 'cpu'))
    folders = Folders(
        **{
            name: getattr(options, name) or downloaded(name, options.data.expanduser())
            for name in ARCHIVES
        }
    )

    training = Run(recipe, hierarchy, folders, options.work, device)
    bundle, networks = training.train()
    scores = validation_scores(bundle, training.validation)

    partial = options.out.with_name(f'.{options.out.name}.partial')
    shutil.rmtree(partial, ignore_errors=True)
    replace(bundle, about=bundle.about | {'scores': scores}).save(partial)
    save_weights(networks, partial / 'weights.safetensors')
    partial.rename(options.out)
    for name, figures in scores.items():
        urgent, false = figures['urgent_recall'], figures['false_frames']
        fine = list(figures['levels'].values())[-1]
        print(
            f'{name}: {urgent["count"]} of {urgent["total"]} urgent signs found, '
            f'{false["count"]} of {false["total"]} others called urgent, '
            f'{fine["count"]} of {fine["total"]} fine classes right'
        )
    print(f'Wrote {options.out}. Checkpoints and curves are in {options.work}.')
    return 0
