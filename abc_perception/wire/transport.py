"""Decide how frames travel under Fast DDS, unless the user has set up ROS's transport."""

from collections.abc import Mapping
from pathlib import Path

LARGE_FRAMES, ANY_CAMERA = 'fastdds-large-frames.xml', 'fastdds-any-camera.xml'
"""Our profiles in `config/`: for when both ends have it, and for reading a stock camera."""
LOOPBACK = 'fastdds-loopback.xml'
"""For the tests, the demo and the benchmarks, which stay on this machine."""
UDP, UDP_LOOPBACK = 'fastdds-udp.xml', 'fastdds-udp-loopback.xml'
"""The brake guard's profiles, which have no shared memory."""
PROFILE_VARIABLES = ('FASTRTPS_DEFAULT_PROFILES_FILE', 'FASTDDS_DEFAULT_PROFILES_FILE')
STOCK_TRANSPORT = {'FASTDDS_BUILTIN_TRANSPORTS': 'DEFAULT'}
"""It changes nothing in Fast DDS, but counts as the user's choice."""
WANTED_BUFFER = 4 * 2**20
"""The least `net.core.rmem_max` with which raw 1080p frames were seen to arrive whole."""
RAISE_BUFFER = 'sudo sysctl -w net.core.rmem_max=16777216'
LOSS_REMEDY = (
    f'run `{RAISE_BUFFER}` and launch again, or use the compressed topic (for usb_cam, with '
    'pixel_format: yuyv2rgb, or Humble makes it grey). If you set a DDS '
    f'profile or localhost only, give both the camera and perception {LARGE_FRAMES}'
)
_DEFAULT_FILES = ('DEFAULT_FASTRTPS_PROFILES.xml', 'DEFAULT_FASTDDS_PROFILES.xml')
"""Fast DDS 2 and 3 load these from the working directory."""
_OTHER_VARIABLES = (*STOCK_TRANSPORT, 'ROS_DISCOVERY_SERVER', 'ROS_STATIC_PEERS')


def user_chose_transport(environment: Mapping[str, str]) -> bool:
    """Whether there is a profile, another middleware, or a wish to stay off the network."""
    return (
        any(environment.get(name) for name in PROFILE_VARIABLES)
        or wants_localhost(environment)
        or has_special_transport(environment)
    )


def wants_localhost(environment: Mapping[str, str]) -> bool:
    """Whether ROS was told to stay on this machine, in Humble's way or in Jazzy's."""
    return environment.get('ROS_LOCALHOST_ONLY') == '1' or _range(environment) == 'LOCALHOST'


def has_special_transport(environment: Mapping[str, str]) -> bool:
    """Whether the middleware or its discovery is set up in a way that no profile of ours keeps."""
    return (
        any(environment.get(name) for name in _OTHER_VARIABLES)
        or any(Path(name).exists() for name in _DEFAULT_FILES)
        or 'fastrtps' not in (environment.get('RMW_IMPLEMENTATION') or 'fastrtps')
        or _range(environment) == 'OFF'
    )


def _range(environment: Mapping[str, str]) -> str:
    return environment.get('ROS_AUTOMATIC_DISCOVERY_RANGE', '').upper()


def receive_buffer_limit() -> int:
    """Return the most bytes that Linux lets a socket queue."""
    return int(Path('/proc/sys/net/core/rmem_max').read_text())
