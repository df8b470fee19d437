"""Match a label file's entries to a source's frames, and its names to the model's."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.files import read_label_entries
from abc_perception.evaluation.labels.truth import TrueSign, frame_key, label_paths, normalise_label
from abc_perception.frames.sources import Frame
from abc_perception.hierarchy import Hierarchy

NO_SIGNS = 'none'
"""In place of a path: no frame has a sign."""


class Labels:
    """Ground truth for a whole source. A frame that the file doesn't name has no signs."""

    def __init__(self, path: str, hierarchy: Hierarchy, renamed: Mapping[str, str]) -> None:
        """Read the labels. Names that the model lacks, such as "person", are left out and noted."""
        self._path, known = path, label_paths(hierarchy)
        if unknown := [new for new in renamed.values() if normalise_label(new) not in known]:
            raise InputError(f'cannot rename to {", ".join(unknown)}: the model has no such label')
        new_name = {normalise_label(old): normalise_label(new) for old, new in renamed.items()}
        self._signs: dict[str, list[TrueSign]] = {}
        self._matched: dict[str, str] = {}
        self.foreign: Counter[str] = Counter()
        """How often each label that the model lacks was left out."""
        for frame, sign in read_label_entries(Path(path), hierarchy) if path != NO_SIGNS else ():
            signs = self._signs.setdefault(frame_key(frame), [])
            if sign is None:
                continue
            meaning = known.get(
                new_name.get(normalise_label(sign.label), normalise_label(sign.label))
            )
            if meaning is None:
                self.foreign[sign.label] += 1
            elif (named := replace(sign, label=meaning.path[-1])) not in signs:
                signs.append(named)
        if self.foreign and not any(self._signs.values()):
            raise InputError(
                f'the model knows none of the labels in {path} ({", ".join(self.foreign)}). '
                'Map them with --rename OLD=NEW'
            )

    def names(self, frame: Frame) -> bool:
        """Whether the file has an entry for the frame, be it one with no sign."""
        return _key(frame) in self._signs

    def unmatched(self) -> list[str]:
        """List the labelled frames that `signs_of` has not been asked for."""
        return [key for key in self._signs if key not in self._matched]

    def signs_of(self, frame: Frame) -> list[TrueSign]:
        """Look a picture up by its file name, and a frame of a bag or video by its number."""
        key = _key(frame)
        if key in self._signs and self._matched.setdefault(key, frame.name) != frame.name:
            raise InputError(
                f'{self._matched[key]} and {frame.name} would get the same labels; rename one'
            )
        return self._signs.get(key, [])

    def notes(self, *, whole_source: bool = True) -> list[str]:
        """After the last frame: say which labels were not used. Raise if none were."""
        unmatched = self.unmatched() if whole_source else []
        examples = ', '.join(unmatched[:3])
        if unmatched and not self._matched:
            raise InputError(
                f'no frame matches the labels in {self._path} ({examples}, ...). '
                'Name pictures by their file, and the frames of a bag or video by number, from 0'
            )
        notes = (
            [f'{len(unmatched)} labelled frames were not among those read ({examples}, ...)']
            if unmatched
            else []
        )
        if self.foreign:
            names = ', '.join(f'{name} ({count})' for name, count in self.foreign.most_common(12))
            notes.append(f'labels that the model lacks count as background: {names}')
        return notes


def _key(frame: Frame) -> str:
    return frame_key(frame.file.name) if frame.file else str(frame.number)
