"""`make demo`: the real nodes over real DDS, on the simulated track or on a recording."""

import subprocess
import sys
import time
from pathlib import Path

import rclpy

from abc_perception.errors import INTERRUPTED
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.nodes.demo import lap
from abc_perception.nodes.demo.observer import DemoObserver
from abc_perception.nodes.support.local_graph import QUIET, LocalGraph, stay_on_loopback
from abc_perception.sim.course import SIGN_SIZE
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, SIM_REMAPPINGS

_PATIENCE_S = 120


def main(arguments: list[str]) -> int:
    """Run the demo, and return 0 if it did what it should."""
    stay_on_loopback()
    folder = Path('out', time.strftime('demo-%Y%m%d-%H%M%S'))
    try:
        return _replay(arguments[0], folder) if arguments else _drive(folder)
    except KeyboardInterrupt:
        return INTERRUPTED


def _replay(path: str, folder: Path) -> int:
    print(f'Playing {path} through the perception node.', flush=True)
    with LocalGraph() as graph:
        graph.start('perception', arguments=QUIET)
        return graph.start('replay', {'bag': path, 'out': str(folder)}).wait()


def _drive(folder: Path) -> int:
    print(f'A planner that ignores signs asks for {lap.CRUISE_SPEED} m/s. Only the guard brakes.\n')
    with LocalGraph() as graph, BagWriter(folder / 'bag') as bag:
        node = graph.join('observer')
        observer = DemoObserver(node, bag)
        nodes = [
            graph.start(
                'perception',
                {'image_topic': SIM_IMAGE_TOPIC, 'sign_size_m': SIGN_SIZE},
                arguments=QUIET,
            ),
            graph.start('brake_guard', lap.GUARD, remappings=SIM_REMAPPINGS, arguments=QUIET),
            graph.start('simulator', {'signs': lap.SIGNS, 'curves': lap.CURVES, 'cruise_speed': 0}),
        ]
        deadline = time.monotonic() + _PATIENCE_S
        while (
            observer.along < lap.LENGTH
            and time.monotonic() < deadline
            and all(n.poll() is None for n in nodes)
        ):
            rclpy.spin_once(node, timeout_sec=0.1)
    verdicts = lap.verdicts(observer.run) if observer.run else [(False, 'The car never started')]
    print()
    for is_kept, text in verdicts:
        print(f'{"ok" if is_kept else "FAILED":<7}{text}')
    if not all(is_kept for is_kept, _ in verdicts):
        print('error: the car broke a rule of the lap', file=sys.stderr)
        return 1
    print('\nThese are our own drawn signs: the scores say nothing about real ones.\n', flush=True)
    evaluate = ['-m', 'abc_perception', 'evaluate', str(folder / 'bag'), '--out', str(folder)]
    return subprocess.call([sys.executable, *evaluate])


if __name__ == '__main__':
    raise SystemExit(main(sys.argv[1:]))
