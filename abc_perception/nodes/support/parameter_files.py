"""Let parameter files mix whole and decimal numbers in a list, which ROS itself refuses."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from abc_perception.yaml_file import read_yaml


def with_even_lists(arguments: list[str], folder: Path) -> list[str]:
    """Replace each `--params-file` that has a list like [0, 0, 0.5, 1] by a mended copy."""
    result = list(arguments)
    for index, argument in enumerate(arguments[1:], 1):
        if arguments[index - 1] == '--params-file':
            content = read_yaml(Path(argument))
            if _even_out(content):
                result[index] = str(folder / f'{index}-{Path(argument).name}')
                YAML(typ='safe', pure=True).dump(content, Path(result[index]))
    return result


def _even_out(value: Any) -> bool:
    if isinstance(value, dict):
        return sum(_even_out(child) for child in value.values()) > 0
    if isinstance(value, list) and set(map(type, value)) == {int, float}:
        value[:] = map(float, value)
        return True
    return False
