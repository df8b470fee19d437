"""A test's own node on a real ROS graph."""

import itertools
import time

import pytest
from rclpy.executors import SingleThreadedExecutor

PATIENCE_S = 30
"""Only a failing test waits this long."""


class Probe:
    """Publishes, collects and waits. Callbacks run only inside `until` and `spin`."""

    def __init__(self, node, executor=None):
        self.node, self._executor = node, executor or SingleThreadedExecutor()
        self._executor.add_node(node)

    def beside(self, node):
        """Return a probe for another node, whose callbacks run along with this one's."""
        return Probe(node, self._executor)

    def collect(self, kind, topic):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, 1000)
        return messages

    def publisher(self, kind, topic, qos=10):
        return self.node.create_publisher(kind, topic, qos)

    def every(self, seconds, action):
        return self.node.create_timer(seconds, action)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            if time.monotonic() > deadline:
                pytest.fail('the condition never came true')
            self._executor.spin_once(0.02)
        return result

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def next(self, messages, condition=lambda _: True):
        """Return the first message from now on that meets the condition."""
        start = len(messages)
        return self.until(
            lambda: next(filter(condition, itertools.islice(messages, start, None)), None)
        )

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        self.spin(0.3)  # The service's side of the match may come a moment later.
        answer = client.call_async(kind.Request(**fields))
        self.until(answer.done)
        return answer.result()
