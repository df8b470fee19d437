"""Time the live node at 30 Hz, from a camera's publish to a planner's receipt."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from abc_msgs.msg import HierarchicalPrediction
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image

from abc_perception.arrays import Picture
from abc_perception.bundle import Bundle
from abc_perception.errors import InputError
from abc_perception.evaluation.latency import percentiles
from abc_perception.nodes.benchmarks.observer import memory_mb
from abc_perception.nodes.support.image_messages import image_message
from abc_perception.nodes.support.local_graph import QUIET, LocalGraph, stay_on_loopback
from abc_perception.nodes.support.ros_messages import header_now
from abc_perception.results import Status
from abc_perception.wire.messages import processing_seconds
from abc_perception.wire.stamps import stamp_of
from abc_perception.wire.topics import DEFAULT_IMAGE_TOPIC, level_topic

_PERIOD = 1 / 30
_WARM_UP_FRAMES = 30
_START_TIMEOUT_S = 120


def time_node(
    frames: Sequence[Picture], runs: int, parameters: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, float]]:
    """Return times in milliseconds, and figures derived from them.

    Half a period after each frame to perception, the same frame goes to a node that only echoes.
    """
    stay_on_loopback()
    level_count = len(Bundle.load(parameters['model']).hierarchy.levels)
    sent: dict[int, float] = {}
    heard: set[str] = set()
    times: dict[str, list[float]] = defaultdict(list)

    def on_answer(name: str, message: Any) -> None:
        now = time.perf_counter()
        heard.add(name)
        if message.status == Status.OK and stamp_of(message) in sent:
            times[name].append((now - sent[stamp_of(message)]) * 1000)
            if message.level == 1:
                times['node_level1_processing'].append(processing_seconds(message) * 1000)

    with LocalGraph() as graph:
        node, executor = graph.join('benchmark'), SingleThreadedExecutor()
        executor.add_node(node)
        answers = {f'node_level{n}': level_topic(n) for n in range(1, level_count + 1)} | {
            'node_echo': 'echo/header'
        }
        for name, topic in answers.items():
            node.create_subscription(HierarchicalPrediction, topic, partial(on_answer, name), 5)
        cameras = [
            node.create_publisher(Image, topic, 1) for topic in (DEFAULT_IMAGE_TOPIC, 'echo/image')
        ]
        perception = graph.start('perception', parameters, arguments=QUIET)
        graph.start('benchmarks.echo')
        deadline = time.monotonic() + _START_TIMEOUT_S
        while len(heard) < len(answers) or not cameras[0].get_subscription_count():
            if perception.poll() is not None or time.monotonic() > deadline:
                raise InputError('the nodes did not start')
            if 'node_echo' not in heard:
                cameras[1].publish(Image())
            executor.spin_once(0.1)

        messages, due = (
            [image_message(frame, header_now(node)) for frame in frames],
            time.perf_counter(),
        )
        for run in range(-_WARM_UP_FRAMES, runs):
            for camera in cameras:
                message = messages[run % len(messages)]
                message.header = header_now(node)
                if run >= 0:
                    sent[stamp_of(message)] = time.perf_counter()
                camera.publish(message)
                due += _PERIOD / 2
                while (remaining := due - time.perf_counter()) > 0:
                    executor.spin_once(remaining)
        peak = memory_mb(perception.pid, 'VmHWM')

    if not (times['node_level1'] and times['node_echo']):
        raise InputError('the nodes answered no frame')
    summary: dict[str, Any] = {name: percentiles(values) for name, values in sorted(times.items())}
    return summary, {
        'share_answered_at_all_levels': round(len(times[f'node_level{level_count}']) / runs, 4),
        'peak_resident_mb': round(peak),
    }
