"""Time the pipeline on this machine. Run it while nothing else does."""

import json
from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path
from typing import Any

import cv2

from abc_perception.arrays import Picture
from abc_perception.benchmarks import timing
from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_runtime, positive
from abc_perception.frames.sources import read_frames
from abc_perception.pipeline import Pipeline
from abc_perception.sim.still_frames import demo_frames
from abc_perception.vision.runtime import Network

_MOST_FRAMES = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        'path',
        nargs='?',
        type=Path,
        metavar='PATH',
        help=f'a folder, video or bag to take {_MOST_FRAMES} frames from (default: drawn ones)',
    )
    parser.add_argument('--topic', help="which of a bag's cameras to read")
    parser.add_argument(
        '--runs', default=1000, type=positive, help='frames to time (default: 1000)'
    )
    parser.add_argument(
        '--baselines', type=Path, metavar='FOLDER', help='from `abc-train baselines`'
    )
    parser.add_argument('--ros', action='store_true', help='also time the live node, on loopback')
    parser.add_argument('--json', action='store_true', help='print JSON in place of the table')
    add_runtime(parser)


def run(options: Namespace) -> int:
    """Print the times in milliseconds, and their ratios."""
    cv2.setNumThreads(1)  # As in the node.
    bundle = Bundle.load(options.model)
    crops = options.crops or not bundle.rejects_background
    pipeline = Pipeline(bundle, device=options.device, threads=options.threads, crops=crops)

    def load(graph: bytes) -> Network:
        return Network(graph, device=options.device, threads=options.threads)

    baselines = None
    if options.baselines:
        names = timing.DETECTOR_FILE, timing.ONE_PIECE_FILE
        baselines = timing.Baselines(
            *(load((options.baselines / name).read_bytes()) for name in names)
        )
    frames = _frames(options.path, options.topic)
    times = {} if crops else timing.time_frames(pipeline, frames, options.runs, baselines)
    times |= timing.time_classifier(pipeline, load, options.runs, baselines)
    result = {
        'hardware': timing.hardware(),
        'settings': {
            'frames': options.path.name if options.path else 'drawn',
            'device': options.device,
            'threads': options.threads,
        },
        'ms': times,
        'ratios': timing.ratios(times),
        'multiply_adds': bundle.about.get('multiply_adds', {}),
    }
    if options.ros:
        node_times, result['node'] = _time_node(options, frames)
        times |= node_times
        if 'level1' in times:
            floor = times['node_echo']['p50'] + times['level1']['p50']
            result['node']['ms_over_echo_and_pipeline'] = round(
                times['node_level1']['p50'] - floor, 3
            )
    print(json.dumps(result, indent=2) if options.json else _table(result))
    return 0


def _frames(path: Path | None, topic: str | None) -> list[Picture]:
    if path:
        return [frame.picture() for frame in islice(read_frames(path, topic=topic), _MOST_FRAMES)]
    return demo_frames(_MOST_FRAMES)


def _time_node(
    options: Namespace, frames: list[Picture]
) -> tuple[dict[str, Any], dict[str, float]]:
    from abc_perception.nodes.benchmarks.overhead import time_node

    parameters = {name: getattr(options, name) for name in ('model', 'device', 'threads', 'crops')}
    return time_node(
        [cv2.resize(f, timing.VGA, interpolation=cv2.INTER_AREA) for f in frames],
        options.runs,
        parameters,
    )


def _table(result: dict[str, Any]) -> str:
    facts = result['hardware'] | result['settings']
    lines = [', '.join(f'{key} {value}' for key, value in facts.items() if value), '']
    keys = ('p50', 'p95', 'p99', 'max')
    lines.append(f'{"milliseconds":<34}' + ''.join(f'{key:>9}' for key in keys))
    lines += [
        f'{name:<34}' + ''.join(f'{row[key]:9.3f}' for key in keys)
        for name, row in result['ms'].items()
    ]
    for section in ('ratios', 'node', 'multiply_adds'):
        if result.get(section):
            lines += ['', section.replace('_', ' ')]
            lines += [f'  {name:<32}{value:>12,}' for name, value in result[section].items()]
    return '\n'.join(lines)
