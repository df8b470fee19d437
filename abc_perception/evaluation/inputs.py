"""Turn what a user names (a bag, video, folder or data set) into observations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from abc_perception.errors import InputError
from abc_perception.evaluation.bag_observations import bag_observations, prediction_topics
from abc_perception.evaluation.datasets import gtsrb
from abc_perception.evaluation.labels.matching import Labels
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.evaluation.observation import Observation
from abc_perception.frames.bags.reader import Bag, BagError, is_bag
from abc_perception.frames.bags.types import COMPRESSED_IMAGE, IMAGE
from abc_perception.frames.sources import Frame, camera_topic, read_frames
from abc_perception.hierarchy import Hierarchy
from abc_perception.wire.topics import DEBUG_TOPIC, TRUTH_TOPIC, level_topic


@dataclass
class Input:
    """A source and its ground truth."""

    path: Path
    hierarchy: Hierarchy
    topic: str | None = None
    labels: str | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    only: range | None = None
    """The frames to read: by the numbers that their files are named, or else by their place."""
    notes: list[str] = field(default_factory=list)
    """What a reader of the results should know. Complete once all frames are read."""

    def has_predictions(self) -> bool:
        """Whether this is a bag that was recorded with perception running."""
        if not is_bag(self.path):
            return False
        with Bag(self.path, quiet=True) as bag:
            return bool(prediction_topics(bag, level_topic(1)))

    def observations(self, *, recorded: bool = False) -> Iterator[Observation]:
        """Yield the frames with their truth, and with the bag's own predictions if `recorded`."""
        path = self.labels or (str(self.path) if (self.path / 'gt.txt').is_file() else None)
        labels = Labels(path, self.hierarchy, self.renamed) if path else None
        found = False
        for observation in self._read(recorded):
            frame = observation.frame
            if self.only is None or (frame and _number(frame) in self.only):
                if labels:
                    observation.truth = labels.signs_of(frame) if frame else None
                found = True
                yield observation
        if not found:
            raise InputError(f'{self.path} has no frames to evaluate')
        self.notes += labels.notes(whole_source=self.only is None) if labels else []

    def _read(self, recorded: bool) -> Iterator[Observation]:
        if is_bag(self.path):
            yield from self._read_bag(recorded)
        elif gtsrb.has_test_set(self.path):
            labels, photos = gtsrb.labels_by_id(self.hierarchy), gtsrb.held_out_photos(self.path)
            known = [photo for photo in photos if photo.class_id in labels]
            if lacking := len(photos) - len(known):
                self.notes.append(
                    f'{lacking} pictures of classes that the model lacks are left out'
                )
            for number, photo in enumerate(known):
                frame = Frame(str(photo.path), number, file=photo.path)
                yield Observation(frame.name, None, frame, [TrueSign(labels[photo.class_id])])
        else:
            yield from (
                Observation(frame.name, frame.time, frame) for frame in read_frames(self.path)
            )

    def _read_bag(self, recorded: bool) -> Iterator[Observation]:
        with Bag(self.path, quiet=True) as bag:
            levels = self._level_topics(bag) if recorded else []
            has_camera = any(
                type_ in (IMAGE, COMPRESSED_IMAGE) and not name.endswith(DEBUG_TOPIC)
                for name, type_ in bag.topics.items()
            )
            needs_camera = not recorded or self.labels or self.topic or self.only
            camera = camera_topic(bag, self.topic) if has_camera or needs_camera else None
            truth = self._own(bag, prediction_topics(bag, TRUTH_TOPIC), TRUTH_TOPIC)
            yield from bag_observations(bag, camera, truth, levels)
            self.notes += bag.damage

    def _level_topics(self, bag: Bag) -> list[str]:
        first = self._own(bag, prediction_topics(bag, level_topic(1)), level_topic(1)) or ''
        return [
            name
            for name in prediction_topics(bag, '')
            if re.fullmatch(rf'{re.escape(first[:-1])}\d+', name)
        ]

    def _own(self, bag: Bag, topics: list[str], ending: str) -> str | None:
        """Of several cars' topics, take the one in the chosen camera's namespace."""
        camera = f'/{(self.topic or "").lstrip("/")}'
        own = [name for name in topics if camera.startswith(name.removesuffix(ending))]
        if len(topics) > 1 and not (self.topic and own):
            raise BagError(
                f'{bag.path} has {" and ".join(topics)}. Choose a car by its camera topic'
            )
        return max(own or topics, key=len, default=None)


def _number(frame: Frame) -> int:
    return int(frame.file.stem) if frame.file and frame.file.stem.isdecimal() else frame.number
