"""What all recipes share: checked sections, and tables that change at given epochs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from abc_perception.errors import InputError
from abc_perception.yaml_file import read_yaml

T = TypeVar('T')


class Section(BaseModel):
    """A part of a recipe. A mistyped key is an error."""

    model_config = ConfigDict(extra='forbid', frozen=True)

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        """Leave out what has its default, so that a new setting renames no stored checkpoint."""
        return ((name, getattr(self, name)) for name in self.model_dump(exclude_defaults=True))


S = TypeVar('S', bound=Section)


def read_section(kind: type[S], path: Path) -> S:
    """Read a YAML file, naming every key that is wrong in it."""
    try:
        return kind.model_validate(read_yaml(path))
    except ValidationError as error:
        faults = (f'{".".join(map(str, e["loc"]))}: {e["msg"]}' for e in error.errors())
        raise InputError(f'{path}: {"; ".join(faults)}') from error


def starts_at_zero(table: dict[int, T]) -> dict[int, T]:
    """Refuse a table that says nothing about the first epoch."""
    if 0 not in table:
        raise ValueError('must start at epoch 0')
    return table


def in_force(table: dict[int, T], epoch: float) -> T:
    """Return the row that started last."""
    return table[max(start for start in table if start <= epoch)]
