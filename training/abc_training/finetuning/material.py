"""All that a user supplies, checked and split into a part to train on and a part to score on."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from abc_perception.arrays import Array, Box, Picture
from abc_perception.errors import InputError
from abc_perception.evaluation.accuracy import SMALLEST_SIGN
from abc_perception.frames.decoding import read_picture
from abc_perception.frames.sources import picture_files
from abc_perception.vision.boxes import sizes
from abc_training.data.class_folders import class_folders
from abc_training.data.labels import BACKGROUND
from abc_training.data.scenes import Scene
from abc_training.finetuning.artwork import read_artwork
from abc_training.finetuning.holdout import split
from abc_training.finetuning.names import Names
from abc_training.finetuning.recordings import (
    MOST_FRAMES,
    Recording,
    empty_scenes,
    false_sign_scenes,
    labelled_scenes,
)
from abc_training.finetuning.tables import columns_of

_LARGEST_CROP = 128


@dataclass
class Part:
    """Pictures with their class ids."""

    crops: list[tuple[int, Picture]] = field(default_factory=list)
    frames: list[Scene] = field(default_factory=list)
    """With boxes for the signs. One that nobody labelled may be in them too."""
    empty: list[Scene] = field(default_factory=list)
    false_brakes: list[Scene] = field(default_factory=list)
    """With boxes for what was taken for a sign."""

    @property
    def scenes(self) -> list[Scene]:
        return self.frames + self.empty + self.false_brakes

    def counts(self) -> Counter[int]:
        """Count the crops and frames that show each class usably."""
        shown = [class_id for scene in self.scenes for class_id in _usable_classes(scene)]
        return Counter(shown + [class_id for class_id, _ in self.crops])


class Material:
    """Collects sources. Each is split by itself, since only its own pictures are neighbours."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self.training, self.held_out = Part(), Part()
        self.artwork: list[tuple[int, Array]] = []

    def add_crops(self, root: Path) -> None:
        """Add a folder of class folders."""
        classes = class_folders(root)
        self._names.check(classes, root)
        for name, files in classes.items():
            class_id = self._names.id_of(name)
            crops = [_shrunk(read_picture(file)) for file in files]
            crops = crops[:: -(-len(crops) // MOST_FRAMES)]
            training, held = split(crops, [{class_id}] * len(crops))
            self.training.crops += [(class_id, crops[index]) for index in training]
            self.held_out.crops += [(class_id, crops[index]) for index in held]

    def add_frames(self, recording: Recording, labels: Path) -> None:
        scenes = labelled_scenes(recording, labels, self._names)
        _share_out(scenes, self.training.frames, self.held_out.frames)

    def add_empty(self, recording: Recording) -> None:
        _share_out(empty_scenes(recording), self.training.empty, self.held_out.empty)

    def add_false_brake(self, recording: Recording, boxes: Mapping[int, list[Box]]) -> None:
        """Add what was taken for a sign, as boxes by frame number."""
        scenes = false_sign_scenes(recording, boxes)
        _share_out(scenes, self.training.false_brakes, self.held_out.false_brakes)

    def add_artwork(self, path: Path) -> None:
        """Add a picture that is named after its class, or a folder of them."""
        for file in picture_files(path):
            self._names.check([file.stem], file)
            self.artwork.append((self._names.id_of(file.stem), read_artwork(file)))

    def taught_classes(self) -> set[int]:
        """Return the ids of the classes that there is something to learn from."""
        return {*self.training.counts(), *(class_id for class_id, _ in self.artwork)} - {BACKGROUND}

    def check_covers(self, class_ids: Collection[int]) -> None:
        """Refuse classes that there is nothing to learn from."""
        shown = self.taught_classes()
        labels = self._names.hierarchy.levels[-1].labels
        if empty := [labels[class_id] for class_id in class_ids if class_id not in shown]:
            raise InputError(
                f'there is no picture of the new class {", ".join(empty)}, or none in which it '
                f'is {SMALLEST_SIGN} pixels wide. Give some with --crops, --frames or --artwork'
            )

    def table(self) -> str:
        """Lay out how many usable pictures each class has on either side of the split."""
        columns = {
            'training': self.training.counts(),
            'held out': self.held_out.counts(),
            'artwork': Counter(class_id for class_id, _ in self.artwork),
        }
        labelled = {i for scene in self.training.scenes for i in scene.labels.tolist()}
        names = dict(enumerate(self._names.hierarchy.levels[-1].labels)) | {BACKGROUND: '(no sign)'}
        rows = {
            name: [counts[class_id] for counts in columns.values()]
            for class_id, name in names.items()
            if class_id in labelled.union(*columns.values())
        }
        return columns_of('Usable pictures', list(columns), rows)

    def digest(self) -> str:
        """Hash what is trained on."""
        total = hashlib.sha256()
        for class_id, picture in self.training.crops + self.artwork:
            total.update(repr(class_id).encode() + picture.tobytes())
        for scene in self.training.scenes:
            total.update(scene.picture.tobytes() + scene.boxes.tobytes() + scene.labels.tobytes())
        return total.hexdigest()


def _usable_classes(scene: Scene) -> set[int]:
    """Return the classes of the signs that are wide enough to be scored, or else BACKGROUND."""
    wide = scene.labels[sizes(scene.boxes)[:, 0] >= SMALLEST_SIGN]
    return set(wide[wide >= 0].tolist()) or {BACKGROUND}


def _share_out(scenes: Sequence[Scene], training: list[Scene], held_out: list[Scene]) -> None:
    parts = split([scene.picture for scene in scenes], list(map(_usable_classes, scenes)))
    for part, indices in zip((training, held_out), parts, strict=True):
        part += [scenes[index] for index in indices]


def _shrunk(picture: Picture) -> Picture:
    size = np.array(picture.shape[1::-1]) * min(_LARGEST_CROP / max(picture.shape[:2]), 1)
    return cv2.resize(
        picture, size.round().clip(2).astype(int).tolist(), interpolation=cv2.INTER_AREA
    )
