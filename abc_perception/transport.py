"""Tell whether the user has set up ROS's transport, in which case we leave it alone."""

from collections.abc import Mapping
from pathlib import Path

PROFILE_VARIABLES = ('FASTRTPS_DEFAULT_PROFILES_FILE', 'FASTDDS_DEFAULT_PROFILES_FILE')
_OTHER_VARIABLES = ('FASTDDS_BUILTIN_TRANSPORTS', 'ROS_DISCOVERY_SERVER', 'ROS_STATIC_PEERS')


def user_chose_transport(environment: Mapping[str, str]) -> bool:
    """Whether there is a profile, another middleware, or a wish to stay off the network."""
    return (
        any(environment.get(name) for name in (*PROFILE_VARIABLES, *_OTHER_VARIABLES))
        or Path('DEFAULT_FASTRTPS_PROFILES.xml').exists()
        or 'fastrtps' not in (environment.get('RMW_IMPLEMENTATION') or 'fastrtps')
        or environment.get('ROS_LOCALHOST_ONLY') == '1'
        or environment.get('ROS_AUTOMATIC_DISCOVERY_RANGE', '').upper() in ('LOCALHOST', 'OFF')
    )
