"""What the launch files share. The `ros2` command imports it, so it needs nothing from pip."""

import atexit
import difflib
import json
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch.logging import get_logger
from launch_ros.actions import Node

from abc_perception.errors import InputError
from abc_perception.nodes.support.dds_profiles import NO_PROFILE, profile_variables

PERCEPTION_ARGUMENTS = {
    'model': "A bundle's folder. Unset: the shipped model",
    'device': 'cpu, cuda or tensorrt',
    'params_file': 'Your copy of config/car.yaml, or the part of it that you change',
    'dds_profile': 'A Fast DDS profile, or "none". Unset: ours, unless you chose a transport',
}
_LAST_BLOCK = '/**/**'
"""ROS merges the blocks that share a key, across files, and applies them in the order in which
their keys first appeared. This key matches every node and is in nobody's file, so it comes last."""


def declare(arguments: Mapping[str, str]) -> list[Any]:
    """Declare launch arguments that are empty unless set, and so override no parameter file."""
    return [
        DeclareLaunchArgument(name, default_value='', description=text)
        for name, text in arguments.items()
    ]


def warn_of_unknown(context: Any, known: Collection[str]) -> None:
    """Name the arguments on the command line that the launch file ignores.

    It is no error, since they may be meant for a file that includes this one.
    """
    for argument in context.argv:
        name, is_argument, _ = argument.partition(':=')
        if is_argument and name not in known:
            meant = difflib.get_close_matches(name, known, 1)
            hint = f'Did you mean "{meant[0]}"?' if meant else 'Parameters go in params_file.'
            get_logger('abc_perception').warning(f'Ignoring the argument "{name}". {hint}')


def flag(given: Mapping[str, str], name: str) -> bool | None:
    """Read a true-or-false argument. A typo must not switch the brake guard off."""
    values = {'': None, 'true': True, '1': True, 'false': False, '0': False}
    if given[name].lower() not in values:
        raise InputError(f'{name} must be true or false, not "{given[name]}"')
    return values[given[name].lower()]


def texts(given: Mapping[str, str], *names: str) -> dict[str, Any]:
    """Return those of the named arguments that are set."""
    return {name: given[name] for name in names if given[name]}


def parameter_files(given: Mapping[str, str]) -> list[str]:
    """Return the preset and then the user's file, if any. The nodes' defaults are car.yaml's."""
    preset = [_preset(given['preset'])] if given.get('preset') else []
    return preset + ([_existing(given, 'params_file')] if given['params_file'] else [])


def node(
    given: Mapping[str, str],
    name: str,
    overrides: Mapping[str, Any],
    *,
    files: Collection[str],
    own_camera: bool,
    **options: Any,
) -> Any:
    """Describe one of our nodes, with its DDS profile. `overrides` win over anything in `files`.

    `own_camera` says that one of our nodes sends the frames. `options` go to launch_ros's Node.
    """
    choice = given['dds_profile']
    if choice not in ('', NO_PROFILE):
        choice = _existing(given, 'dds_profile')
    return Node(
        package='abc_perception',
        executable=name,
        name=name,
        parameters=[*files, *([_overrides_file(overrides)] if overrides else [])],
        additional_env=profile_variables(name, choice=choice, own_camera=own_camera),
        output='screen',
        **options,
    )


def _overrides_file(overrides: Mapping[str, Any]) -> str:
    """Write a parameter file that lasts as long as the launch. JSON keeps text such as "0" text."""
    with tempfile.NamedTemporaryFile(
        'w', encoding='utf-8', prefix='abc_launch_', suffix='.yaml', delete=False
    ) as file:
        json.dump({_LAST_BLOCK: {'ros__parameters': overrides}}, file, ensure_ascii=False)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name


def _preset(name: str) -> str:
    folder = Path(get_package_share_directory('abc_perception'), 'config')
    presets = {path.stem.removeprefix('preset-'): path for path in folder.glob('preset-*.yaml')}
    if name.lower() not in presets:
        raise InputError(f'preset must be one of {", ".join(sorted(presets))}, not "{name}"')
    return str(presets[name.lower()])


def _existing(given: Mapping[str, str], name: str) -> str:
    path = Path(given[name]).expanduser().absolute()
    if not path.is_file():
        raise InputError(f'{name}: {path} does not exist')
    return str(path)
