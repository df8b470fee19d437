"""The message types that are read from and written to bags."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

IMAGE = 'sensor_msgs/msg/Image'
COMPRESSED_IMAGE = 'sensor_msgs/msg/CompressedImage'
CAMERA_INFO = 'sensor_msgs/msg/CameraInfo'
PREDICTION = 'abc_msgs/msg/HierarchicalPrediction'


@cache
def ros2_types() -> Typestore:
    """Return the standard types and ours. Bags from Humble don't carry their definitions."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in sorted((Path(__file__).parent / 'msg').glob('*.msg')):
        store.register(get_types_from_msg(path.read_text('utf-8'), f'abc_msgs/msg/{path.stem}'))
    return store


@cache
def ros1_types() -> Typestore:
    """Return the standard types of ROS 1."""
    return get_typestore(Stores.ROS1_NOETIC)


@cache
def message_classes() -> SimpleNamespace:
    """Return the ROS 2 message classes under their short names, such as `Header`."""
    return SimpleNamespace(**{name.split('/')[-1]: cls for name, cls in ros2_types().types.items()})
