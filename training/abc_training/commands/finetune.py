"""Adapt a model to your own signs and hall, and keep the old signs. Run it again to resume."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_model, add_rename
from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy
from abc_perception.pipeline import Pipeline
from abc_training.commands.options import add_training
from abc_training.engine import ranks
from abc_training.engine.files import check_is_new, new_folder
from abc_training.engine.sections import read_section
from abc_training.finetuning.comparison import held_out_scores, scene_scores, signs_in, table
from abc_training.finetuning.material import Material
from abc_training.finetuning.names import Names
from abc_training.finetuning.recipe import FINETUNE_RECIPE, FinetuneRecipe
from abc_training.finetuning.run import Finetuning
from abc_training.models.adaptation import kept_classes
from abc_training.trainable import load_networks

_COMPOSED_SCENES = 400
_log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('out', type=Path, metavar='OUT', help="the new bundle's folder")
    parser.add_argument('--hierarchy', type=Path, help="YAML (default: the starting model's)")
    for name, metavar, meaning in (
        ('crops', 'FOLDER', 'a folder of crops for each class'),
        ('artwork', 'PATH', 'a picture named after its class, or a folder of them'),
        ('empty', 'PATH', 'a bag, video or folder with no sign in it'),
    ):
        parser.add_argument(
            f'--{name}',
            default=[],
            action='extend',
            nargs='+',
            type=Path,
            metavar=metavar,
            help=meaning,
        )
    parser.add_argument(
        '--frames',
        default=[],
        action='append',
        nargs='+',
        type=Path,
        metavar=('PATH', 'LABELS'),
        help='a folder, video or bag, and its CSV, VOC or YOLO boxes unless they lie in the folder',
    )
    add_rename(parser)
    parser.add_argument(
        '--background',
        default=[],
        action='extend',
        nargs='+',
        metavar='LABEL',
        help='labels of things that are no signs',
    )
    parser.add_argument('--topic', help="which of a bag's cameras to read")
    add_model(parser)
    parser.add_argument('--recipe', default=FINETUNE_RECIPE, type=Path, help='YAML')
    add_training(parser)


def run(options: Namespace) -> int:
    """Check all material, train, write the bundle, and print its scores beside the base's."""
    recipe, base = read_section(FinetuneRecipe, options.recipe), Bundle.load(options.model)
    networks = load_networks(base, options.model)
    hierarchy = Hierarchy.load(options.hierarchy) if options.hierarchy else base.hierarchy
    check_is_new(options.out)
    material, fine = _material(options, hierarchy), hierarchy.levels[-1]
    kept = kept_classes(base.hierarchy, hierarchy)
    material.check_covers([i for i in range(len(fine.labels)) if i not in kept])
    _warn_of_unlearning(base, hierarchy, material)

    with ranks.joined(options.device) as device:
        training = Finetuning(base, hierarchy, material, recipe)
        bundle = training.train(networks, options.work, device)
        if not ranks.leads():
            return 0

    rng = np.random.default_rng([recipe.seed, 5])
    composed = [training.scenes.make(rng) for _ in range(_COMPOSED_SCENES)]
    groups = ['old signs' if i in kept else label for i, label in enumerate(fine.labels)]
    drawn = [scene_scores(b, composed, hierarchy, groups) for b in (base, bundle)]
    real = [held_out_scores(b, material.held_out, hierarchy) for b in (base, bundle)]
    scores = {'held_out': {name: share.summary() for name, share in real[1].items()}}
    with new_folder(options.out) as folder:
        replace(bundle, about=bundle.about | {'scores': scores}).save(folder)
    print(table('Your held-out pictures', *real) if real[1] else 'No picture could be held out.')
    print(table('Composed scenes (no evidence about real signs)', *drawn))
    print(f'Wrote {options.out}. Run it with model:={options.out.absolute()}')
    return 0


def _material(options: Namespace, hierarchy: Hierarchy) -> Material:
    if not (options.crops or options.frames or options.artwork or options.empty):
        raise InputError('give something to learn from: --crops, --frames, --artwork or --empty')
    material = Material(Names(hierarchy, dict(options.rename), options.background), options.topic)
    for path in options.artwork:
        material.add_artwork(path)
    for path in options.crops:
        material.add_crops(path)
    for paths in options.frames:
        if len(paths) > 2 or not (paths[1:] or paths[0].is_dir()):
            raise InputError(
                '--frames takes a folder with its labels in it, or a source and then its labels, '
                f'not {" ".join(map(str, paths))}'
            )
        material.add_frames(paths[0], paths[-1])
    for path in options.empty:
        material.add_empty(path)
    return material


def _warn_of_unlearning(base: Bundle, hierarchy: Hierarchy, material: Material) -> None:
    old, new = base.hierarchy.levels[-1], hierarchy.levels[-1]
    kept = {old_id: new_id for new_id, old_id in kept_classes(base.hierarchy, hierarchy).items()}
    if dropped := [label for i, label in enumerate(old.labels) if i not in kept]:
        _log.warning(
            f'the hierarchy lacks these classes, so the model will too: {" ".join(dropped)}'
        )
    if calmed := [old.labels[i] for i, j in kept.items() if old.urgent[i] and not new.urgent[j]]:
        _log.warning(f'these classes will no longer be urgent: {" ".join(calmed)}')
    empty = [scene.picture for scene in material.training.empty]
    seen = [{sign.label for sign in signs} for signs in signs_in(Pipeline(base), empty)]
    if any(seen):
        _log.warning(
            f'the starting model sees {", ".join(sorted(set().union(*seen)))} in '
            f'{sum(map(bool, seen))} of {len(empty)} empty frames. It will be taught to ignore them'
        )
