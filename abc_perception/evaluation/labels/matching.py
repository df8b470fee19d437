"""The labels of a whole source, matched to its frames."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.exif import UPRIGHT, stored_orientation, turned_upright
from abc_perception.evaluation.labels.files import read_label_entries
from abc_perception.evaluation.labels.frame_names import FrameIndex, FrameName
from abc_perception.evaluation.labels.names import LabelNames
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.frames.sources import Frame
from abc_perception.hierarchy import Hierarchy

NO_SIGNS = 'none'
"""In place of a path: no frame has a sign."""


class Labels:
    """Ground truth for a whole source. A frame that the file doesn't name has no signs."""

    def __init__(
        self,
        path: str,
        hierarchy: Hierarchy,
        renamed: Mapping[str, str],
        *,
        pictures: Iterable[Path] = (),
        background: Collection[str] = (),
    ) -> None:
        """Read the labels. The source's `pictures` tell lap1/0001 from lap2/0001."""
        self._names = LabelNames(hierarchy, renamed, background)
        self._signs: dict[FrameName, list[TrueSign]] = {}
        self._matched: dict[FrameName, str] = {}
        self.foreign: Counter[str] = Counter()
        """How often the file has each label that the model lacks."""
        self.assumed_upright: set[str] = set()
        """The photos with an EXIF rotation whose labels don't show whether they follow it."""
        entries = read_label_entries(Path(path).expanduser(), hierarchy) if path != NO_SIGNS else ()
        for frame, sign in entries:
            signs = self._signs.setdefault(FrameName.parse(frame), [])
            if sign and sign not in signs:
                signs.append(sign)
                if not self._names.find(sign.label):
                    self.foreign[sign.label] += 1
        self._index = FrameIndex(self._signs, pictures)

    def names(self, frame: Frame) -> bool:
        """Whether the file has an entry for the frame, be it one with no sign."""
        return self._index.entry_for(frame) is not None

    def signs_of(self, frame: Frame) -> list[TrueSign]:
        """Return those of the frame's signs that the model knows, under its own labels."""
        return [
            replace(sign, label=known.label)
            for sign in self.as_written(frame)
            if (known := self._names.find(sign.label))
        ]

    def as_written(self, frame: Frame) -> list[TrueSign]:
        """Return all of the frame's signs, under the file's names."""
        entry = self._index.entry_for(frame)
        if entry is None:
            return []
        if self._matched.setdefault(entry, frame.name) != frame.name:
            raise InputError(
                f'{self._matched[entry]} and {frame.name} would get the same labels. '
                'Put the folder before each name in the labels, or rename one'
            )
        signs = self._signs[entry]
        return self._upright(signs, frame.file) if frame.file and signs else signs

    def unmatched(self, only: range | None = None) -> list[str]:
        """List the labelled frames that no one has asked for, of all or of these numbers."""
        return [
            '/'.join((*entry.folders[-1:], entry.stem))
            for entry in self._signs
            if entry not in self._matched
            and (only is None or (entry.number is not None and entry.number in only))
        ]

    @property
    def written_names(self) -> set[str]:
        """Every label in the file."""
        return {sign.label for signs in self._signs.values() for sign in signs}

    @property
    def matched_count(self) -> int:
        """How many entries have been asked for."""
        return len(self._matched)

    def _upright(self, signs: list[TrueSign], file: Path) -> list[TrueSign]:
        orientation, stored = stored_orientation(file)
        if orientation == UPRIGHT:
            return signs
        turned = [turned_upright(sign, orientation, stored) for sign in signs]
        if any(sign.box and not new for sign, new in zip(signs, turned, strict=True)):
            self.assumed_upright.add(str(file))
        return [new or sign for sign, new in zip(signs, turned, strict=True)]
