"""Turn the names in a user's folders and label files into training labels."""

from collections.abc import Collection, Iterable, Mapping

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.names import LabelNames, check_renamed
from abc_perception.evaluation.labels.synonyms import letters_of
from abc_perception.evaluation.labels.truth import normalise_label
from abc_perception.hierarchy import Hierarchy
from abc_training.data.labels import BACKGROUND


class Names:
    """Matches names as every command does, but to fine classes only, and refuses unknown ones."""

    def __init__(
        self, hierarchy: Hierarchy, renamed: Mapping[str, str], background: Collection[str]
    ) -> None:
        """Take the user's new names for labels, and those of things that are no signs."""
        self.hierarchy, self.renamed, self.background = hierarchy, renamed, background
        labels: dict[str, str] = {}
        for label in hierarchy.levels[-1].labels:
            if (twin := labels.setdefault(normalise_label(label), label)) != label:
                raise InputError(f'the hierarchy has one class twice: {twin} and {label}')
        if both := [name for name in background if normalise_label(name) in labels]:
            raise InputError(f'{", ".join(both)} is in the hierarchy, so it is no background')
        check_renamed(renamed, hierarchy)
        self._names = LabelNames(hierarchy, renamed, background)

    def id_of(self, name: str) -> int:
        """Return the class id, or BACKGROUND, of a name that has passed `check`."""
        known = self._names.fine_class(name)
        return known.class_id if known else BACKGROUND

    def check(self, names: Iterable[str], where: object) -> None:
        """Refuse unknown names. Taking a mistyped "stop" for background would unteach it."""
        background = set(map(letters_of, self.background))
        unmatched = {name for name in names if not self._names.fine_class(name)}
        if unknown := sorted(name for name in unmatched if letters_of(name) not in background):
            quoted = ', '.join(f'"{name}"' for name in unknown)
            raise InputError(
                f'{where}: the hierarchy has no fine class {quoted}. Add it there, map it with '
                '--rename OLD=NEW, or list it under --background if it is no sign'
            )
