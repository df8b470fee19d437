"""Give true signs a model's labels, and account for the names that didn't simply match."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.names import LabelNames
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.hierarchy import Hierarchy

_MOST_LISTED = 12


class Naming:
    """Takes each label from the first of the hierarchies that has it."""

    def __init__(self, hierarchies: Sequence[Hierarchy], renamed: Mapping[str, str]) -> None:
        self._models = [LabelNames(hierarchy, renamed) for hierarchy in hierarchies]
        self._synonyms: dict[str, str] = {}
        self._lacking: Counter[str] = Counter()
        self._colourless: Counter[str] = Counter()

    def check_any_known(self, names: Collection[str], where: object) -> None:
        """Refuse labels of which none can be scored."""
        if names and not any(model.find(name) for name in names for model in self._models):
            raise InputError(
                f'the model knows none of the labels in {where} ({", ".join(sorted(names))}). '
                'Map them with --rename OLD=NEW'
            )

    def named(self, signs: Sequence[TrueSign]) -> list[TrueSign]:
        """Return each of a frame's signs once. One that the models lack keeps its name."""
        named: list[TrueSign] = []
        for sign in signs:
            if (new := replace(sign, label=self._label(sign.label))) not in named:
                named.append(new)
        return named

    def notes(self) -> list[str]:
        """Describe the names seen so far that a reader should check."""
        lists = {
            'labels read as their synonyms': [f'{k} as {v}' for k, v in self._synonyms.items()],
            'labels that the model lacks count as background, unless you map them with --rename': [
                f'{name} ({count})' for name, count in self._lacking.most_common()
            ],
            'lights with no colour in their label are not scored': [
                f'{name} ({count})' for name, count in self._colourless.items()
            ],
        }
        return [
            f'{title}: {", ".join(items[:_MOST_LISTED])}{", ..." if items[_MOST_LISTED:] else ""}'
            for title, items in lists.items()
            if items
        ]

    def _label(self, name: str) -> str:
        for model in self._models:
            if known := model.find(name):
                if model.is_synonym(name):
                    self._synonyms[name] = known.label
                return known.label
        name = self._models[0].renamed(name)
        is_light = self._models[0].is_light_of_any_colour(name)
        (self._colourless if is_light else self._lacking)[name] += 1
        return name
