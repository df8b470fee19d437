import pytest
from abc_msgs.msg import BrakeState, HierarchicalPrediction
from rclpy.serialization import deserialize_message, serialize_message

from abc_perception.braking.policy import State
from abc_perception.frames.bags.types import PREDICTION, ros2_types
from abc_perception.nodes.support.ros_messages import PREDICTION_TYPES, header_at
from abc_perception.results import Status
from abc_perception.wire.messages import from_message, to_message
from drawn import LIMIT_30, STOP, levels_for


@pytest.mark.parametrize(
    ('name', 'digest'),
    [
        ('HierarchicalPrediction', '66bf6ddb42f4627d'),
        ('BrakeState', '17b71412d912f14b'),
    ],
)
def test_the_messages_are_unchanged(name, digest):
    """Any change breaks users' built planners and recorded bags."""
    assert ros2_types().hash_rihs01(f'abc_msgs/msg/{name}').startswith(f'RIHS01_{digest}')


def test_rclpy_and_the_bag_reader_read_the_same_bytes_alike():
    result = levels_for(LIMIT_30, STOP, distance=0.5)[2]
    data = serialize_message(to_message(PREDICTION_TYPES, result, header_at(5), 7))
    from_bag = ros2_types().deserialize_cdr(data, PREDICTION)
    assert from_message(from_bag) == from_message(deserialize_message(data, HierarchicalPrediction))
    assert (from_bag.label, from_bag.frame_seq, from_bag.signs[1].roi.x_offset) == ('stop', 7, 200)


@pytest.mark.parametrize(
    ('enum', 'message'), [(Status, HierarchicalPrediction), (State, BrakeState)]
)
def test_the_cores_constants_are_those_of_the_messages(enum, message):
    assert [getattr(message, member.name) for member in enum] == list(enum)
