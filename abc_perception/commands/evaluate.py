"""Score a bag, video, folder or data set, and write a report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_labels, add_pipeline, input_from, pipeline_from
from abc_perception.errors import InputError
from abc_perception.evaluation import offline
from abc_perception.evaluation.bag_observations import RECORDED_METHOD
from abc_perception.evaluation.datasets import gtsrb
from abc_perception.evaluation.evaluator import evaluate
from abc_perception.evaluation.gates import GATE_FAILED, GATES
from abc_perception.evaluation.report import DEFAULT_FOLDER, as_json, as_text
from abc_perception.options import Options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('path', type=Path, metavar='PATH')
    parser.add_argument(
        '--out',
        default=DEFAULT_FOLDER,
        type=Path,
        metavar='FOLDER',
        help='for the report (default: %(default)s)',
    )
    parser.add_argument('--json', action='store_true', help='print JSON in place of the summary')
    parser.add_argument(
        '--rerun', action='store_true', help='run the model even if the bag holds predictions'
    )
    add_labels(parser)
    add_pipeline(parser)
    limits = parser.add_argument_group(
        f'limits (the exit status is {GATE_FAILED} if one is broken)'
    )
    for name, gate in GATES.items():
        limits.add_argument(
            f'--{name.replace("_", "-")}', type=float, metavar='X', help=gate.description
        )


def run(options: Namespace) -> int:
    """Print the summary."""
    if not options.path.exists():
        raise InputError(f'{options.path} does not exist')
    bundle = Bundle.load(options.model)
    source = input_from(options, bundle.hierarchy, options.topic)
    options.crops |= gtsrb.has_test_set(options.path)
    pipeline = pipeline_from(options, bundle)
    if options.rerun or not source.has_predictions():
        observations, method = offline.answered(source.observations(), pipeline), offline.METHOD
        model = options.model
    elif pipeline.options != Options():
        raise InputError(
            'the bag holds predictions, which these options cannot change; add --rerun'
        )
    else:
        observations, method = source.observations(recorded=True), RECORDED_METHOD
        model = 'the one that was recorded (--rerun runs one anew)'
    limits = {name: limit for name in GATES if (limit := getattr(options, name)) is not None}
    summary = evaluate(
        source, observations, method=method, model=model, limits=limits, folder=options.out
    )
    print(as_json(summary) if options.json else as_text(summary, options.out))
    return GATE_FAILED if summary['broken_limits'] else 0
