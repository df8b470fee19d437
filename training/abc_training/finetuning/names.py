"""Match the names in a user's folders and label files to a hierarchy's classes."""

from collections.abc import Collection, Iterable, Mapping

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.truth import label_paths, normalise_label
from abc_perception.hierarchy import Hierarchy
from abc_training.data.labels import BACKGROUND


class Names:
    """Letter case, spaces and a trailing "sign" don't matter, and an id stands for its class."""

    def __init__(
        self, hierarchy: Hierarchy, renamed: Mapping[str, str], background: Collection[str]
    ) -> None:
        """Take the user's new names for labels, and those of things that are no signs."""
        self.hierarchy, self.renamed = hierarchy, renamed
        fine = hierarchy.levels[-1].labels
        known = label_paths(hierarchy).items()
        self._ids = {name: m.class_id for name, m in known if len(m.path) == len(hierarchy.levels)}
        for class_id, label in enumerate(fine):
            if (twin := self._ids[normalise_label(label)]) != class_id:
                raise InputError(f'the hierarchy has one class twice: {label} and {fine[twin]}')
        if both := [name for name in background if normalise_label(name) in self._ids]:
            raise InputError(f'{", ".join(both)} is in the hierarchy, so it is no background')
        self.check(renamed.values(), '--rename')
        self._ids |= {normalise_label(name): BACKGROUND for name in background}
        self._ids |= {normalise_label(old): self.id_of(new) for old, new in renamed.items()}

    def id_of(self, name: str) -> int:
        """Return the class id, or BACKGROUND, of a name that has passed `check`."""
        return self._ids[normalise_label(name)]

    def check(self, names: Iterable[str], where: object) -> None:
        """Refuse unknown names. Taking a mistyped "stop" for background would unteach it."""
        if unknown := sorted({name for name in names if normalise_label(name) not in self._ids}):
            quoted = ', '.join(f'"{name}"' for name in unknown)
            raise InputError(
                f'{where}: the hierarchy has no fine class {quoted}. Add it there, map it with '
                '--rename OLD=NEW, or list it under --background if it is no sign'
            )
