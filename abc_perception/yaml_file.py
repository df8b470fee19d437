"""Read the YAML files that people type."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from abc_perception.errors import InputError


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a mapping as YAML 1.2, where `no` is a word and a repeated key is an error."""
    try:
        with path.open('rb') as stream:
            content = YAML(typ='safe', pure=True).load(stream)
    except (OSError, YAMLError) as error:
        raise InputError(f'cannot read {path}: {error}') from error
    if not isinstance(content, dict):
        raise InputError(f'{path} must hold a mapping of "key: value" lines')
    return content
