"""Find the topics of a run on the ROS graph, wherever they are remapped to."""

from contextlib import suppress
from typing import Any

from abc_perception.frames.bags import types
from abc_perception.wire.topics import DEBUG_TOPIC, TRUTH_TOPIC

_NODES = ('perception', 'brake_guard')
_ALWAYS = ('cmd_vel', 'cmd_vel_in', 'odom', TRUTH_TOPIC)
"""These are recorded also when no brake guard runs."""
_TYPES = (
    types.IMAGE,
    types.COMPRESSED_IMAGE,
    types.CAMERA_INFO,
    types.PREDICTION,
    types.BRAKE_STATE,
    types.DIAGNOSTICS,
    types.ODOMETRY,
    *types.COMMANDS,
    'std_msgs/msg/Bool',
    'std_msgs/msg/Float32',
)


def topics_to_record(node: Any) -> dict[str, str]:
    """Return the type of each published topic that perception or the guard reads or writes."""
    namespace = node.get_namespace()
    topics = {node.resolve_topic_name(name) for name in _ALWAYS}
    for name in _NODES:
        with suppress(RuntimeError):  # That node isn't running.
            topics.update(dict(node.get_subscriber_names_and_types_by_node(name, namespace)))
            topics.update(dict(node.get_publisher_names_and_types_by_node(name, namespace)))
    published = {
        topic: [info.topic_type for info in node.get_publishers_info_by_topic(topic)]
        for topic in topics
        if DEBUG_TOPIC not in topic
    }
    return {
        topic: min(kinds) for topic, kinds in published.items() if kinds and min(kinds) in _TYPES
    }
