"""Match the names in users' files and folders to a model's labels. Every command uses this."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.synonyms import letters_of, usual_name
from abc_perception.evaluation.labels.truth import LabelPath, label_paths, normalise_label
from abc_perception.hierarchy import Hierarchy

_LIGHTS_OF_ANY_COLOUR = ('trafficlight', 'trafficlights', 'light', 'lights', 'semaphore')


class LabelNames:
    """Ignores letter case, separators and the word "sign", and knows the usual synonyms.

    A number stands for the fine class with that id. The model's own labels win over synonyms.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        renamed: Mapping[str, str] | None = None,
        background: Collection[str] = (),
    ) -> None:
        """`renamed` is applied first. The names in `background` match nothing."""
        self._renamed = {letters_of(old): new for old, new in (renamed or {}).items()}
        self._background = {letters_of(name) for name in background}
        self._hierarchy = hierarchy
        self._exact = label_paths(hierarchy)
        labels = set(self._exact.values())
        self._by_letters = _unambiguous(labels, letters_of)
        self._by_synonym = _unambiguous(filter(self._is_fine, labels), usual_name)
        self._cached_find = cache(self._find)

    def find(self, name: str) -> LabelPath | None:
        """Return the label of any level that the name means, or None if the model lacks it."""
        return self._cached_find(name)

    def fine_class(self, name: str) -> LabelPath | None:
        """Like `find`, but never a group: here "give way" is the yield sign."""
        found = self.find(name)
        if found is None or self._is_fine(found):
            return found
        return self._by_synonym.get(usual_name(self.renamed(name)))

    def renamed(self, name: str) -> str:
        """Return the user's new name for a label, or else the label."""
        return self._renamed.get(letters_of(name), name)

    def is_synonym(self, name: str) -> bool:
        """Whether the name matches by its meaning alone, which the user should be told."""
        found, name = self.find(name), self.renamed(name)
        return bool(
            found and not name.strip().isdecimal() and letters_of(name) != letters_of(found.label)
        )

    def is_light_of_any_colour(self, name: str) -> bool:
        """Whether the name is a plain "traffic light", while the model tells lights by colour."""
        return letters_of(name) in _LIGHTS_OF_ANY_COLOUR and 'redlight' in self._by_synonym

    def _find(self, name: str) -> LabelPath | None:
        if letters_of(name) in self._background:
            return None
        name = self.renamed(name)
        own = self._exact.get(normalise_label(name)) or self._by_letters.get(letters_of(name))
        synonym = self._by_synonym.get(usual_name(name))
        if own and synonym and own.label in synonym.path and self._class_count(own) == 1:
            return synonym  # "Priority" is both a sign and the group that holds only that sign.
        return own or synonym

    def _is_fine(self, label: LabelPath) -> bool:
        return len(label.path) == len(self._hierarchy.levels)

    def _class_count(self, label: LabelPath) -> int:
        return self._hierarchy.levels[len(label.path) - 1].of_class.count(label.class_id)


def matching_classes(labels: Sequence[str], hierarchy: Hierarchy) -> dict[int, int]:
    """Map the place of each label that the hierarchy has as a class to that class's id.

    Here a number is a name, not an id. Of two labels for one class, the one spelt alike wins.
    """
    names, places = LabelNames(hierarchy), {}
    for place, label in enumerate(labels):
        found = names.fine_class(label)
        if found and normalise_label(found.label) == normalise_label(label):
            places[found.class_id] = place
        elif found and not normalise_label(label).isdecimal():
            places.setdefault(found.class_id, place)
    return {place: class_id for class_id, place in places.items()}


def check_renamed(renamed: Mapping[str, str], *hierarchies: Hierarchy) -> None:
    """Refuse new names that none of the models has, as they are probably mistyped."""
    models = [LabelNames(hierarchy) for hierarchy in hierarchies]
    if unknown := [new for new in renamed.values() if not any(m.find(new) for m in models)]:
        raise InputError(f'cannot rename to {", ".join(unknown)}: the model has no such label')


def _unambiguous(labels: Iterable[LabelPath], key: Callable[[str], str]) -> dict[str, LabelPath]:
    """Index the labels by a key, leaving out the keys that two of them share."""
    groups: dict[str, list[LabelPath]] = {}
    for label in labels:
        groups.setdefault(key(label.label), []).append(label)
    return {name: group[0] for name, group in groups.items() if len(group) == 1}
