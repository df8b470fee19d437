"""What the launch files share. The `ros2` command imports it, so it needs nothing from pip."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument
from launch_ros.parameter_descriptions import ParameterValue

from abc_perception.errors import InputError
from abc_perception.nodes.support.dds_profiles import by_default, using
from abc_perception.wire.transport import LARGE_FRAMES, STOCK_TRANSPORT, user_chose_transport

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


def transport(given: Mapping[str, str], ours: str = LARGE_FRAMES) -> dict[str, str]:
    """Return the variables that give a launched node one of our profiles, or the user's."""
    if given['dds_profile'] == 'none':
        return {} if user_chose_transport(os.environ) else STOCK_TRANSPORT
    if given['dds_profile']:
        return using(Path(_existing(given, 'dds_profile')))
    return by_default(ours)


def _existing(given: Mapping[str, str], name: str) -> str:
    path = Path(given[name]).expanduser().absolute()
    if not path.is_file():
        raise InputError(f'{name}: {path} does not exist')
    return str(path)
