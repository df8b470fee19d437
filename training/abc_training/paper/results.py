"""Finished experiments, as one JSON file each."""

import json
from pathlib import Path
from typing import Any

from abc_perception.errors import InputError
from abc_training.engine.files import fingerprint, write_json
from abc_training.paper.experiment import Experiment
from abc_training.paper.recipe import PaperRecipe


class Results:
    """A folder of results of one recipe."""

    def __init__(self, folder: Path, recipe: PaperRecipe) -> None:
        """Use the folder, which need not exist yet."""
        self._folder, self._recipe = folder, recipe

    def get(self, experiment: Experiment) -> dict[str, Any] | None:
        """Return the result, if there is one. That of other settings is refused, and kept."""
        path, wanted = self._folder / f'{experiment.name}.json', experiment.settings(self._recipe)
        if not path.exists():
            return None
        try:
            result: dict[str, Any] = json.loads(path.read_bytes())
            settings = result['experiment']
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f'{path} is no result of an experiment: {error}') from error
        if settings != wanted:
            raise InputError(f'{path} was run with other settings; move it, or name a new folder')
        return result

    def put(self, experiment: Experiment, result: dict[str, Any]) -> None:
        """Record a result."""
        write_json(self._folder / f'{experiment.name}.json', result)

    def bundle_path(self, experiment: Experiment, work: Path) -> Path:
        """Name the folder of an experiment's bundle."""
        return work / f'{experiment.name}-{fingerprint(experiment.settings(self._recipe))}'
