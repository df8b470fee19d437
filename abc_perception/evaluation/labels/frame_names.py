"""Tell which entry of a label file belongs to a frame."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from abc_perception.errors import InputError
from abc_perception.evaluation.labels.truth import fold_case
from abc_perception.frames.sources import PICTURE_SUFFIXES, Frame

_UPLOAD_PREFIX = re.compile(r'^[0-9a-f]{8}(-|__)')
"""What Label Studio puts before a file's name."""
_VIDEO_FRAME = re.compile(r'^frame_0*(?=\d+$)')
"""What CVAT puts before the number of a video's frame."""


@dataclass(frozen=True)
class FrameName:
    """A frame's file or number, reduced to what a label file and a source agree on."""

    folders: tuple[str, ...]
    stem: str

    @classmethod
    def parse(cls, text: str) -> 'FrameName':
        """Drop a picture's suffix, letter case, and the zeros before a number."""
        path = PureWindowsPath(fold_case(text.strip()))  # It splits at either kind of slash.
        stem = path.stem if path.suffix in PICTURE_SUFFIXES else path.name
        return cls(path.parent.parts, _without_zeros(stem))

    @property
    def number(self) -> int | None:
        """The frame's number, if the name is one."""
        stem = _VIDEO_FRAME.sub('', _UPLOAD_PREFIX.sub('', self.stem))
        return int(stem) if stem.isdecimal() else None


class FrameIndex:
    """Matches by the file's name or the frame's number, and by folder where folders differ.

    The paths of labels and pictures rarely agree as a whole: labels/lap1/0001.txt belongs to
    images/lap1/0001.jpg. So only the folder names that occur on both sides are compared.
    """

    def __init__(self, entries: Iterable[FrameName], pictures: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[FrameName]] = defaultdict(list)
        self._by_uploaded_stem: dict[str, list[FrameName]] = defaultdict(list)
        self._by_number: dict[int | None, list[FrameName]] = defaultdict(list)
        self._label_folders: set[str] = set()
        for entry in entries:
            self._by_stem[entry.stem].append(entry)
            self._by_uploaded_stem[_without_zeros(_UPLOAD_PREFIX.sub('', entry.stem))].append(entry)
            self._by_number[entry.number].append(entry)
            self._label_folders.update(entry.folders)
        self._picture_folders = {
            name for folder in {picture.parent for picture in pictures} for name in _parts(folder)
        }

    def entry_for(self, frame: Frame) -> FrameName | None:
        """Return the frame's entry. It is an error if several fit."""
        if frame.file:
            stem, folders = FrameName.parse(frame.file.name).stem, _parts(frame.file.parent)
            candidates = self._by_stem.get(stem) or self._by_uploaded_stem.get(stem, [])
        else:
            source = Path(frame.name.rpartition('#')[0]).absolute()
            folders = _parts(source.parent / source.stem)
            candidates = self._by_number.get(frame.number, [])
        shared = self._label_folders & (self._picture_folders | folders)
        fitting = [
            entry
            for entry in candidates
            if entry.folders and shared.intersection(entry.folders) == shared & folders
        ] or [entry for entry in candidates if not entry.folders]
        if len(fitting) > 1:
            first, second = ('/'.join((*entry.folders[-2:], entry.stem)) for entry in fitting[:2])
            raise InputError(f'the labels of both {first} and {second} would fit {frame.name}')
        return fitting[0] if fitting else None


def _parts(folder: Path) -> set[str]:
    return set(PureWindowsPath(fold_case(str(folder.absolute()))).parts)


def _without_zeros(stem: str) -> str:
    number = re.fullmatch(r'0*(\d+)([.,]0+)?', stem)
    return number[1] if number else stem
