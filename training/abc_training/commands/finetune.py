"""Adapt a model to your own signs and hall, and keep the old signs. Run it again to resume."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_model, add_mounting, add_rename, mounting_from
from abc_perception.errors import InputError
from abc_perception.evaluation.inputs import Input
from abc_perception.hierarchy import Hierarchy
from abc_perception.pipeline import Pipeline
from abc_training.commands.options import add_training
from abc_training.engine import ranks
from abc_training.engine.files import check_is_new
from abc_training.engine.sections import read_section
from abc_training.finetuning.additions import with_classes
from abc_training.finetuning.comparison import signs_in
from abc_training.finetuning.examples import EXAMPLES, Examples
from abc_training.finetuning.false_brakes import false_signs
from abc_training.finetuning.material import Material
from abc_training.finetuning.names import Names
from abc_training.finetuning.recipe import FINETUNE_RECIPE, FinetuneRecipe
from abc_training.finetuning.recordings import Recording
from abc_training.finetuning.review import Review
from abc_training.finetuning.run import Finetuning
from abc_training.models.adaptation import kept_classes
from abc_training.trainable import lineage, load_networks, save_trainable

FELL_SHORT = 1
_SOURCES = ('crops', 'frames', 'artwork', 'empty', 'false-brake')
_COMPOSED_SCENES = 400
_log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('out', type=Path, metavar='OUT', help="the new bundle's folder")
    parser.add_argument('--hierarchy', type=Path, help="YAML (default: the starting model's)")
    parser.add_argument(
        '--add',
        default=[],
        action='extend',
        nargs='+',
        metavar='GROUP/NAME',
        help='a new class, like speed_limit/speed_limit_25',
    )
    parser.add_argument(
        '--false-brake',
        default=[],
        action='append',
        nargs=2,
        metavar=('BAG', 'STOP'),
        help="ignore the cause of a stop: its number in evaluate's report, or seconds like 8-9.5",
    )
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
    add_mounting(parser)
    add_model(parser)
    parser.add_argument('--recipe', default=FINETUNE_RECIPE, type=Path, help='YAML')
    add_training(parser)


def run(options: Namespace) -> int:
    """Check all material, train, write the bundle, and print its scores beside the base's."""
    recipe, base = read_section(FinetuneRecipe, options.recipe), Bundle.load(options.model)
    networks, remembered = load_networks(base, options.model), Examples([], [], [])
    if lineage(base)[1:]:
        remembered = Examples.load(Path(options.model).expanduser())
    hierarchy = Hierarchy.load(options.hierarchy) if options.hierarchy else base.hierarchy
    hierarchy = with_classes(hierarchy, options.add)
    check_is_new(options.out)
    material, kept = _material(options, base, hierarchy), kept_classes(base.hierarchy, hierarchy)
    material.check_covers([i for i in range(len(hierarchy.levels[-1].labels)) if i not in kept])
    _warn_of_unlearning(base, hierarchy, material)

    with ranks.joined(options.device) as device:
        if ranks.leads():
            print(material.table(), flush=True)
        training = Finetuning(base, remembered, hierarchy, material, recipe)
        bundle, tuned = training.train(networks, options.work, device)
        if not ranks.leads():
            return 0

    review = Review(base, bundle, material, training.new_scenes(_COMPOSED_SCENES))
    shortcomings = review.shortcomings()
    held_out = {name: share.summary() for name, share in review.held_out[1].items()}
    about = bundle.about | {'scores': {'held_out': held_out, 'shortcomings': shortcomings}}
    files = {EXAMPLES: training.examples.saved()}
    save_trainable(replace(bundle, about=about), tuned, options.out, files)
    print(review.text(), *shortcomings, sep='\n')
    if shortcomings:
        print(
            f'Wrote {options.out}, but do not race with it. Check its labels, or give more views.'
        )
        return FELL_SHORT
    print(f'Wrote {options.out}. Run it with model:={options.out.absolute()}')
    return 0


def _material(options: Namespace, base: Bundle, hierarchy: Hierarchy) -> Material:
    if not any(getattr(options, name.replace('-', '_')) for name in _SOURCES):
        raise InputError(f'give something to learn from: --{", --".join(_SOURCES)}')
    material = Material(Names(hierarchy, dict(options.rename), options.background))
    topic, mounting = options.topic, mounting_from(options)

    def recording(path: Path) -> Recording:
        return Recording(path, topic, mounting, base.needs_colour)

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
        material.add_frames(recording(paths[0]), paths[-1])
    for path in options.empty:
        material.add_empty(recording(path))
    for bag, which in options.false_brake:
        source = Input(Path(bag), base.hierarchy, topic, mounting=mounting)
        material.add_false_brake(recording(Path(bag)), false_signs(source, which, Pipeline(base)))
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
