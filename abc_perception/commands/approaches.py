"""Measure where simulated cars halt for signs, with the model and the brake policy in the loop."""

import json
import sys
from argparse import ArgumentParser, Namespace

import cv2

from abc_perception.benchmarks.approaches.outcome import approach
from abc_perception.benchmarks.approaches.perception import SimulatedPerception
from abc_perception.benchmarks.approaches.scenarios import scenario
from abc_perception.benchmarks.approaches.summary import as_text, summarise
from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_model, positive
from abc_perception.pipeline import Pipeline


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('--count', default=600, type=positive, help='approaches (default: 600)')
    parser.add_argument('--seed', default=1, type=positive, help='chooses them (default: 1)')
    parser.add_argument('--json', action='store_true', help='print JSON in place of the table')
    add_model(parser)


def run(options: Namespace) -> int:
    cv2.setNumThreads(1)
    pipeline, outcomes = Pipeline(Bundle.load(options.model)), []
    for index in range(options.count):
        case = scenario(options.seed, index)
        perceive = SimulatedPerception(
            pipeline, case.world(), case.optics, calibrated=case.is_configured, seed=case.seed
        )
        outcomes.append(approach(case, perceive))
        if sys.stderr.isatty():
            print(f'{index + 1} of {options.count}', end='\r', file=sys.stderr)
    summary = {'model': options.model or 'the shipped one', 'seed': options.seed}
    summary |= summarise(outcomes)
    print(json.dumps(summary, indent=2) if options.json else as_text(summary))
    return 0
