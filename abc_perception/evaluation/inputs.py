"""Turn what a user names (a bag, video, folder or data set) into observations."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from abc_perception.errors import InputError
from abc_perception.evaluation.bag_observations import bag_observations, prediction_topics
from abc_perception.evaluation.datasets import gtsrb
from abc_perception.evaluation.labels.files import gtsdb_table
from abc_perception.evaluation.labels.matching import Labels
from abc_perception.evaluation.labels.names import check_renamed
from abc_perception.evaluation.labels.naming import Naming
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.evaluation.observation import Observation
from abc_perception.frames.bags.reader import Bag, BagError, is_bag
from abc_perception.frames.bags.types import COMPRESSED_IMAGE, IMAGE
from abc_perception.frames.mounting import UPRIGHT, Mounting
from abc_perception.frames.sources import Frame, camera_topic, picture_files, read_frames
from abc_perception.frames.video_damage import video_damage
from abc_perception.hierarchy import Hierarchy
from abc_perception.wire.topics import DEBUG_TOPIC, TRUTH_TOPIC, level_topic


@dataclass
class Input:
    """A source and its ground truth. `notes` and `gaps` are complete once all frames are read."""

    path: Path
    hierarchy: Hierarchy
    topic: str | None = None
    labels: str | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    only: range | None = None
    """The frames to read: by the numbers that their files are named, or else by their place."""
    mounting: Mounting = UPRIGHT
    other_hierarchy: Hierarchy | None = None
    """That of a second model, whose labels count as signs too."""
    notes: list[str] = field(default_factory=list)
    """What a reader of the results should know."""
    gaps: list[str] = field(default_factory=list)
    """Why only part of the input could be used. No limit passes with any of these."""

    @property
    def is_gtsdb(self) -> bool:
        """Whether the labels are GTSDB's, which cover only GTSRB's classes."""
        return gtsdb_table(Path(self.labels or self.path)) is not None

    def has_predictions(self) -> bool:
        """Whether this is a bag that was recorded with perception running."""
        if not is_bag(self.path):
            return False
        with Bag(self.path, quiet=True) as bag:
            return bool(prediction_topics(bag, level_topic(1)))

    def own_topic(self, bag: Bag, topics: list[str], ending: str) -> str | None:
        """Of several cars' topics, take the one in the chosen camera's namespace."""
        camera = f'/{(self.topic or "").lstrip("/")}'
        own = [name for name in topics if camera.startswith(name.removesuffix(ending))]
        if len(topics) > 1 and not (self.topic and own):
            raise BagError(
                f'{bag.path} has {" and ".join(topics)}. Choose a car by its camera topic'
            )
        return max(own or topics, key=len, default=None)

    def observations(
        self, *, recorded: bool = False, for_any_model: bool = False
    ) -> Iterator[Observation]:
        """Yield the frames with their truth, and with the bag's own predictions if `recorded`.

        Signs get the model's labels, and those that it lacks keep their names. Unless the truth
        is kept `for_any_model`, labels and new names that the model can't use at all are refused.
        """
        hierarchies = list(filter(None, (self.hierarchy, self.other_hierarchy)))
        if not for_any_model:
            check_renamed(self.renamed, *hierarchies)
        naming, labels = Naming(hierarchies, self.renamed), self._read_labels()
        if labels and not for_any_model:
            naming.check_any_known(labels.written_names, self.labels or self.path)
        found = False
        for observation in self._chosen(self._read(recorded)):
            if frame := observation.frame:
                observation.frame = replace(frame, mounting=self.mounting)
            if labels:
                observation.truth = labels.as_written(frame) if frame else None
            if observation.truth:
                observation.truth = naming.named(observation.truth)
            found = True
            yield observation
        if not found:
            raise InputError(' '.join([f'{self.path} has no frames to evaluate.', *self.gaps]))
        self.notes += naming.notes()
        if labels:
            self._account_for(labels)

    def _read_labels(self) -> Labels | None:
        path = self.labels or (str(self.path) if self.is_gtsdb else None)
        if not path:
            return None
        pictures = picture_files(self.path) if self.path.is_dir() and not is_bag(self.path) else []
        return Labels(path, self.hierarchy, self.renamed, pictures=pictures)

    def _account_for(self, labels: Labels) -> None:
        unmatched = labels.unmatched(self.only)
        examples = ', '.join(unmatched[:3]) + (', ...' if unmatched[3:] else '')
        if unmatched and not (labels.matched_count or self.gaps):
            raise InputError(
                f'no frame matches the labels in {self.labels or self.path} ({examples}). '
                'Name pictures by their file, and the frames of a bag or video by number, from 0'
            )
        if unmatched:
            self.gaps.append(f'{len(unmatched)} labelled frames match no frame ({examples})')
        if photos := labels.assumed_upright:
            self.notes.append(
                f'{len(photos)} photos have an EXIF rotation, such as {min(photos)}. Their boxes '
                'are taken to be drawn on the upright picture'
            )

    def _chosen(self, observations: Generator[Observation, None, None]) -> Iterator[Observation]:
        with closing(observations):
            for observation in observations:
                frame = observation.frame
                if self.only is None or (frame and _number(frame) in self.only):
                    yield observation
                elif frame and not frame.file and frame.number >= self.only.stop:
                    return

    def _read(self, recorded: bool) -> Generator[Observation, None, None]:
        if is_bag(self.path):
            yield from self._read_bag(recorded)
        elif gtsrb.has_test_set(self.path):
            yield from self._read_gtsrb()
        else:
            frame = None
            for frame in read_frames(self.path):
                yield Observation(frame.name, frame.time, frame)
            if damage := video_damage(self.path, frame):
                self.gaps.append(damage)

    def _read_gtsrb(self) -> Iterator[Observation]:
        labels = gtsrb.labels_by_id(self.other_hierarchy) if self.other_hierarchy else {}
        labels |= gtsrb.labels_by_id(self.hierarchy)
        photos = gtsrb.held_out_photos(self.path)
        known = [photo for photo in photos if photo.class_id in labels]
        if lacking := len(photos) - len(known):
            self.notes.append(f'{lacking} pictures of classes that the model lacks are left out')
        for number, photo in enumerate(known):
            frame = Frame(str(photo.path), number, file=photo.path)
            yield Observation(frame.name, None, frame, [TrueSign(labels[photo.class_id])])

    def _read_bag(self, recorded: bool) -> Iterator[Observation]:
        with Bag(self.path, quiet=True) as bag:
            levels = self._level_topics(bag) if recorded else []
            has_camera = any(
                type_ in (IMAGE, COMPRESSED_IMAGE) and DEBUG_TOPIC not in name
                for name, type_ in bag.topics.items()
            )
            needs_camera = not recorded or self.labels or self.topic or self.only
            camera = camera_topic(bag, self.topic) if has_camera or needs_camera else None
            truth = self.own_topic(bag, prediction_topics(bag, TRUTH_TOPIC), TRUTH_TOPIC)
            try:
                yield from bag_observations(bag, camera, truth, levels)
            finally:
                self.notes += bag.notes
                self.gaps += bag.damage

    def _level_topics(self, bag: Bag) -> list[str]:
        first = self.own_topic(bag, prediction_topics(bag, level_topic(1)), level_topic(1)) or ''
        return [
            name
            for name in prediction_topics(bag, '')
            if re.fullmatch(rf'{re.escape(first[:-1])}\d+', name)
        ]


def _number(frame: Frame) -> int:
    return int(frame.file.stem) if frame.file and frame.file.stem.isdecimal() else frame.number
