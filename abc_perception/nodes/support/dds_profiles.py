"""Find our Fast DDS profiles, and put them into the environment."""

import os
from pathlib import Path

from ament_index_python import get_package_share_directory

from abc_perception.wire.transport import PROFILE_VARIABLES, user_chose_transport


def profile_path(name: str) -> Path:
    """Return an installed profile. Fast DDS would silently go on without a missing one."""
    return Path(get_package_share_directory('abc_perception'), 'config', name).resolve(strict=True)


def using(profile: Path) -> dict[str, str]:
    """Return the variables that select a profile."""
    return dict.fromkeys(PROFILE_VARIABLES, str(profile))


def by_default(name: str) -> dict[str, str]:
    """Return the variables for one of our profiles, or none if the user chose a transport."""
    return {} if user_chose_transport(os.environ) else using(profile_path(name))
