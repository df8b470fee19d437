"""What the launch files share. The `ros2` command imports it, so it needs nothing from pip."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch.actions import DeclareLaunchArgument, SetEnvironmentVariable
from launch_ros.parameter_descriptions import ParameterValue

from abc_perception.errors import InputError
from abc_perception.transport import PROFILE_VARIABLES, user_chose_transport

PERCEPTION_ARGUMENTS = {
    'model': "A bundle's folder. Unset: the shipped model",
    'device': 'cpu, cuda or tensorrt',
    'params_file': 'Your copy of config/car.yaml, or the part of it that you change',
    'dds_profile': 'A Fast DDS profile, or "none". Unset: ours, unless you chose a transport',
}


def declare(arguments: Mapping[str, str]) -> list[Any]:
    """Declare launch arguments that are empty unless set, and so override no parameter file."""
    return [
        DeclareLaunchArgument(name, default_value='', description=text)
        for name, text in arguments.items()
    ]


def flag(given: Mapping[str, str], name: str) -> bool | None:
    """Read a true-or-false argument. A typo must not switch the brake guard off."""
    values = {'': None, 'true': True, '1': True, 'false': False, '0': False}
    if given[name].lower() not in values:
        raise InputError(f'{name} must be true or false, not "{given[name]}"')
    return values[given[name].lower()]


def texts(given: Mapping[str, str], *names: str) -> dict[str, Any]:
    """Turn the arguments that are set into parameters that stay text, whatever they look like."""
    return {name: ParameterValue(given[name], value_type=str) for name in names if given[name]}


def parameter_files(given: Mapping[str, str]) -> list[str]:
    """Return the user's file, if any. The nodes' own defaults are those of config/car.yaml."""
    return [_existing(given, 'params_file')] if given['params_file'] else []


def transport_actions(given: Mapping[str, str]) -> list[Any]:
    """Give what is launched a shared-memory segment that holds whole frames."""
    if given['dds_profile'] == 'none' or (
        not given['dds_profile'] and user_chose_transport(os.environ)
    ):
        return []
    ours = Path(get_package_share_directory('abc_perception'), 'config', 'fastdds-large-frames.xml')
    profile = _existing(given, 'dds_profile') if given['dds_profile'] else str(ours)
    return [SetEnvironmentVariable(name, profile) for name in PROFILE_VARIABLES]


def _existing(given: Mapping[str, str], name: str) -> str:
    path = Path(given[name]).expanduser().absolute()
    if not path.is_file():
        raise InputError(f'{name}: {path} does not exist')
    return str(path)
