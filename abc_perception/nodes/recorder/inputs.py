"""Subscribe to the topics of a run, and take their messages in batches."""

import time
from importlib import import_module
from typing import Any

import rclpy

from abc_perception.frames.bags.types import COMPRESSED_IMAGE, IMAGE
from abc_perception.nodes.recorder.recording import Message
from abc_perception.nodes.recorder.topics import topics_to_record
from abc_perception.nodes.support.matched_subscription import MatchedSubscription
from abc_perception.wire.stamps import NANOSECONDS

_DEPTHS = {IMAGE: 15, COMPRESSED_IMAGE: 100}
_USUAL_DEPTH = 1000
_LONGEST_WAIT = 30 * NANOSECONDS
"""A message that seems to have waited longer has no time of arrival, or the clock was set."""


class Inputs:
    """The subscriptions are on a node that no executor spins.

    rclpy's executor would cost several times as much for each message as recording it does.
    """

    def __init__(self, recorder: Any) -> None:
        self._recorder = recorder
        self._node = rclpy.create_node(
            f'{recorder.get_name()}_inputs',
            namespace=recorder.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._types: dict[str, str] = {}
        self._latest: dict[str, int] = {}
        self._subscriptions: dict[str, MatchedSubscription] = {}
        # The steady clock keeps times in order when the board sets its clock during the run.
        self._clock_offset = time.time_ns() - time.monotonic_ns()
        self.overflowed: set[str] = set()
        """The topics whose queue was found full, so that messages were probably lost."""

    def refresh(self) -> None:
        """Subscribe to each topic once it has a publisher, and follow its type and quality."""
        for topic, type_name in topics_to_record(self._recorder).items():
            if self._types.get(topic) != type_name:
                if topic in self._subscriptions:
                    self._subscriptions[topic].close()
                self._subscriptions[topic] = self._subscribe(topic, type_name)
                self._types[topic] = type_name
            self._subscriptions[topic].refresh()

    def take(self) -> list[Message]:
        """Return the messages that have arrived, in the order of their arrival."""
        messages = []
        for subscription in self._node.subscriptions:
            topic = subscription.topic_name
            for _ in range(subscription.qos_profile.depth):
                with subscription.handle:
                    taken = subscription.handle.take_message(subscription.msg_type, True)
                if taken is None:
                    break
                arrival = self._on_own_clock(taken[1]['received_timestamp'])
                # A message that had to be sent again arrives after those that follow it.
                self._latest[topic] = arrival = max(arrival, self._latest.get(topic, 0) + 1)
                messages.append(Message(topic, arrival, self._types[topic], taken[0]))
            else:
                self.overflowed.add(topic)
        return sorted(messages, key=lambda message: message.time)

    def close(self) -> None:
        self._node.destroy_node()

    def _subscribe(self, topic: str, type_name: str) -> MatchedSubscription:
        module, _, name = type_name.replace('/', '.').rpartition('.')
        return MatchedSubscription(
            self._node,
            getattr(import_module(module), name),
            topic,
            lambda _: None,
            depth=_DEPTHS.get(type_name, _USUAL_DEPTH),
            raw=True,
            latched=type_name not in _DEPTHS,
        )

    def _on_own_clock(self, received: int) -> int:
        waited = time.time_ns() - received
        now = time.monotonic_ns() + self._clock_offset
        return now - waited if 0 <= waited < _LONGEST_WAIT else now
