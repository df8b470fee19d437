"""The names of our topics, and ROS's conventions for those of a camera."""

import posixpath

DEFAULT_IMAGE_TOPIC = 'camera/image_raw'
SIM_IMAGE_TOPIC = 'sim/camera/image_raw/compressed'
SIM_REMAPPINGS = [('cmd_vel_in', 'sim/cmd_vel_in'), ('cmd_vel', 'sim/cmd_vel')]
"""These keep the simulated car's brake guard away from real motors."""
TRUTH_TOPIC = 'abc/ground_truth'
DEBUG_TOPIC = 'abc/debug_image'
_COMPRESSED = '/compressed'


def is_compressed(image_topic: str) -> bool:
    """Whether the topic carries CompressedImage."""
    return image_topic.endswith(_COMPRESSED)


def camera_info_topic(image_topic: str) -> str:
    """Return the sibling topic that carries the camera's calibration."""
    return posixpath.join(posixpath.dirname(image_topic.removesuffix(_COMPRESSED)), 'camera_info')


def level_topic(level: int) -> str:
    """Return the relative name of a level's topic."""
    return f'abc/level{level}'
