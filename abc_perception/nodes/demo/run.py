"""`make demo`: the real nodes over real DDS, on the simulated track or on a recording."""

import subprocess
import sys
import time
from pathlib import Path

import rclpy

from abc_perception.errors import INTERRUPTED
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.nodes.demo.observer import CRUISE_SPEED, DemoObserver
from abc_perception.nodes.support.local_graph import QUIET, LocalGraph, stay_on_loopback
from abc_perception.sim.course import DEMO_COURSE, SIGN_SIZE, parse_course
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, SIM_REMAPPINGS

_PATIENCE_S = 90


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
    print(f'A planner that ignores signs asks for {CRUISE_SPEED} m/s. Only the guard can brake.\n')
    stop_sign = parse_course(DEMO_COURSE)[-1]
    with LocalGraph() as graph, BagWriter(folder / 'bag') as bag:
        node = graph.join('observer')
        observer = DemoObserver(node, bag, stop_sign)
        nodes = [
            graph.start(
                'perception',
                {'image_topic': SIM_IMAGE_TOPIC, 'sign_size_m': SIGN_SIZE},
                arguments=QUIET,
            ),
            graph.start('brake_guard', remappings=SIM_REMAPPINGS),
            graph.start('simulator', {'cruise_speed': 0}),
        ]
        deadline = time.monotonic() + _PATIENCE_S
        while (
            observer.x < stop_sign.x
            and time.monotonic() < deadline
            and all(n.poll() is None for n in nodes)
        ):
            rclpy.spin_once(node, timeout_sec=0.1)
    if observer.halted_at is None or not observer.halted_at < stop_sign.x <= observer.x:
        print('error: the car did not stop before the sign and then drive on', file=sys.stderr)
        return 1
    print(f'\n{observer.describe_stop()}')
    print('These are our own drawn signs: the scores say nothing about real ones.\n', flush=True)
    evaluate = ['-m', 'abc_perception', 'evaluate', str(folder / 'bag'), '--out', str(folder)]
    return subprocess.call([sys.executable, *evaluate])


if __name__ == '__main__':
    raise SystemExit(main(sys.argv[1:]))
