"""Stand where a planner stands, and count what a camera sends and what perception answers."""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from abc_msgs.msg import HierarchicalPrediction
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Header

from abc_perception.errors import InputError
from abc_perception.evaluation.latency import percentiles
from abc_perception.nodes.benchmarks.camera import SENT_TOPIC
from abc_perception.nodes.support.local_graph import LocalGraph
from abc_perception.results import Status
from abc_perception.wire.stamps import nanoseconds, stamp_of
from abc_perception.wire.topics import level_topic

_PATIENCE_S = 120
_STRAGGLERS_S = 0.5


class Observer:
    """A node of this process. Its callbacks run only while it waits."""

    def __init__(self, graph: LocalGraph, level_count: int) -> None:
        """Listen to the benchmark camera, and to the first and the last level."""
        self.node, self._executor = graph.join('observer'), SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._level_count, self._heard = level_count, False
        self._sent: list[int] = []
        self._latencies: dict[int, dict[int, float]] = defaultdict(dict)
        self.node.create_subscription(Header, SENT_TOPIC, self._on_sent, 1000)
        for level in {1, level_count}:
            topic = level_topic(level)
            self.node.create_subscription(HierarchicalPrediction, topic, self._on_level, 100)

    def until(self, condition: Callable[[], object], what: str) -> None:
        """Wait for the condition."""
        start = time.monotonic()
        while not condition():
            if time.monotonic() - start > _PATIENCE_S:
                raise InputError(f'gave up waiting for {what}')
            self._executor.spin_once(0.01)

    def wait(self, seconds: float) -> None:
        """Let the time pass."""
        end = time.monotonic() + seconds
        while (remaining := end - time.monotonic()) > 0:
            self._executor.spin_once(remaining)

    def await_camera(self) -> None:
        """Wait until frames are sent, and perception is heard, be it to say that it is blind."""
        self._heard, start = False, self._now()
        self.until(lambda: self._heard and max(self._sent, default=0) > start, 'the nodes to start')

    def measure(self, seconds: float) -> dict[str, Any]:
        """Follow the frames that are sent in the next seconds."""
        self._sent.clear()
        self._latencies.clear()
        start = self._now()
        self.wait(seconds)
        end = self._now()
        self.wait(_STRAGGLERS_S)
        sent = [stamp for stamp in self._sent if start <= stamp < end]
        first, last = (
            [self._latencies[level][stamp] for stamp in sent if stamp in self._latencies[level]]
            for level in (1, self._level_count)
        )
        return {
            'sent': len(sent),
            'answered': len(first),
            'answered_at_last_level': len(last),
            'level1_ms': percentiles(first),
        }

    def _now(self) -> int:
        return int(self.node.get_clock().now().nanoseconds)

    def _on_sent(self, header: Any) -> None:
        self._sent.append(nanoseconds(header.stamp))

    def _on_level(self, message: Any) -> None:
        self._heard = True
        if message.status == Status.OK:
            stamp = stamp_of(message)
            self._latencies[message.level][stamp] = (self._now() - stamp) / 1e6


def memory_mb(pid: int, measure: str) -> float:
    """Return a process's resident memory: `VmRSS` for now, or `VmHWM` for its peak."""
    found = re.search(rf'{measure}:\s*(\d+)', Path(f'/proc/{pid}/status').read_text())
    if not found:
        raise InputError('a node has died')
    return round(int(found[1]) / 1024, 1)
