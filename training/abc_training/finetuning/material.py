"""All that a user supplies, checked and split into a part to train on and a part to score on."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.errors import InputError
from abc_perception.frames.decoding import read_picture
from abc_perception.frames.sources import picture_files
from abc_training.data.class_folders import class_folders
from abc_training.data.scenes import Scene
from abc_training.finetuning.artwork import read_artwork
from abc_training.finetuning.holdout import split
from abc_training.finetuning.names import Names
from abc_training.finetuning.recordings import MOST_FRAMES, empty_scenes, labelled_scenes

_LARGEST_CROP = 128


@dataclass
class Part:
    """Pictures with their class ids."""

    crops: list[tuple[int, Picture]] = field(default_factory=list)
    frames: list[Scene] = field(default_factory=list)
    empty: list[Scene] = field(default_factory=list)


class Material:
    """Collects sources. Each is split by itself, since only its own pictures are neighbours."""

    def __init__(self, names: Names, topic: str | None = None) -> None:
        """Start with nothing. `topic` chooses among a bag's cameras."""
        self._names, self._topic = names, topic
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

    def add_frames(self, path: Path, labels: Path) -> None:
        """Add a folder, video or bag, and its boxes."""
        scenes = labelled_scenes(path, labels, self._names, self._topic)
        _share_out(scenes, self.training.frames, self.held_out.frames)

    def add_empty(self, path: Path) -> None:
        """Add a folder, video or bag with no sign in it."""
        scenes = empty_scenes(path, self._names, self._topic)
        _share_out(scenes, self.training.empty, self.held_out.empty)

    def add_artwork(self, path: Path) -> None:
        """Add a picture that is named after its class, or a folder of them."""
        for file in picture_files(path):
            self._names.check([file.stem], file)
            self.artwork.append((self._names.id_of(file.stem), read_artwork(file)))

    def check_covers(self, class_ids: Collection[int]) -> None:
        """Refuse classes that there is nothing to learn from."""
        shown = {class_id for class_id, _ in self.training.crops + self.artwork}
        shown.update(*(scene.labels.tolist() for scene in self.training.frames))
        labels = self._names.hierarchy.levels[-1].labels
        if empty := [labels[class_id] for class_id in class_ids if class_id not in shown]:
            raise InputError(
                f'there is no picture of the new class {", ".join(empty)}. '
                'Give some with --crops, --frames or --artwork'
            )

    def digest(self) -> str:
        """Hash what is trained on."""
        total = hashlib.sha256()
        for class_id, picture in self.training.crops + self.artwork:
            total.update(repr(class_id).encode() + picture.tobytes())
        for scene in self.training.frames + self.training.empty:
            total.update(scene.picture.tobytes() + scene.boxes.tobytes() + scene.labels.tobytes())
        return total.hexdigest()


def _share_out(scenes: Sequence[Scene], training: list[Scene], held_out: list[Scene]) -> None:
    parts = split([scene.picture for scene in scenes], [set(s.labels.tolist()) for s in scenes])
    for part, indices in zip((training, held_out), parts, strict=True):
        part += [scenes[index] for index in indices]


def _shrunk(picture: Picture) -> Picture:
    size = np.array(picture.shape[1::-1]) * min(_LARGEST_CROP / max(picture.shape[:2]), 1)
    return cv2.resize(
        picture, size.round().clip(2).astype(int).tolist(), interpolation=cv2.INTER_AREA
    )
