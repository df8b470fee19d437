"""Keep one landmark for each physical thing, whatever track ids and boxes perception gives it."""

from collections.abc import Iterator

from abc_perception.braking.belief import PROVEN
from abc_perception.braking.facing import Facing
from abc_perception.braking.landmark import Landmark
from abc_perception.braking.meanings import Meanings
from abc_perception.braking.motion import Pose
from abc_perception.braking.place import Optics
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.view import View
from abc_perception.results import LevelResult

_MOST_BOXES = 16
"""It bounds the time for a frame. Urgent signs come first, and then the largest."""
_SAME_TRACK = 5
"""A box may be this many times farther off if it has the landmark's track id."""
_ODD_S, _ODD_PROVEN_S = 0.12, 0.5
"""For this long, a landmark outweighs boxes of another size."""


class Landmarks:
    """The map of what stands around the car."""

    def __init__(self) -> None:
        self.optics, self.meanings = Optics(), Meanings()
        self.all: list[Landmark] = []
        self._frame = -1
        self._by_track: dict[int, Landmark] = {}
        self._boxes: dict[int, Landmark | None] = {}
        """By track id, whom the boxes of this frame count for."""
        self._present: set[Landmark] = set()

    def __iter__(self) -> Iterator[Landmark]:
        return iter(self.all)

    def forget(self, landmark: Landmark) -> None:
        self.all = [own for own in self.all if own is not landmark]
        self._by_track = {n: own for n, own in self._by_track.items() if own is not landmark}

    def take(
        self, result: LevelResult, frame: int, pose: Pose, seconds: float, settings: BrakeSettings
    ) -> None:
        """Take in one level of a frame that was shot at this pose, and stands for these seconds."""
        signs = sorted(result.signs, key=lambda s: (not s.urgent, -s.width * s.height))
        views = [View(sign, result.image_size, pose) for sign in signs[:_MOST_BOXES]]
        if result.level == 1:
            if frame < self._frame:
                self._by_track.clear()  # A restarted node uses the same ids for other signs.
            self._frame, self._boxes, self._present = frame, {}, set()
        if frame == self._frame:
            fresh = [view for view in views if view.sign.track_id not in self._boxes]
            self._match(fresh, result, seconds, settings)
        if result.level == 1:
            for landmark in self.all:
                if landmark not in self._present:
                    landmark.miss(pose, seconds)
        owners = self._boxes if frame == self._frame else self._by_track
        for view in views:
            if owner := owners.get(view.sign.track_id):
                owner.read(view, result, self.meanings, settings, seconds)

    def _match(
        self, views: list[View], result: LevelResult, seconds: float, settings: BrakeSettings
    ) -> None:
        """Give each box to the landmark that it fits best, or to a new one.

        A mere glimpse can't take a box that perception tracks as another landmark. The place of a
        lost one is vague, so a box there waits until level 2 says what kind of thing it shows.
        """
        pairs, waiting, level = [], set(), result.level
        for index, view in enumerate(views):
            tracked = self._by_track.get(view.sign.track_id)
            for landmark in self.all:
                place, size = landmark.misfit(view)
                if landmark is tracked:
                    place /= _SAME_TRACK
                elif tracked and not landmark.belief.is_confirmed(settings):
                    continue
                if place > 1:
                    continue
                if landmark.is_lost and level == 1 < result.level_count:
                    waiting.add(index)
                elif not landmark.is_lost or landmark.may_be(
                    self.meanings.of({level: view.sign}, level, settings.actions)
                ):
                    pairs.append((size > 1, place + size / 2, index, landmark))
        left = dict(enumerate(views))
        for is_odd, _, index, landmark in sorted(pairs, key=lambda pair: pair[:2]):
            if index not in left or (landmark in self._present and not is_odd):
                continue
            view = left.pop(index)
            if is_odd:
                self._set_aside(view, landmark, seconds)
            else:
                self._give(view, landmark, seconds)
        for is_odd, _, index, landmark in pairs:
            owner = self._boxes.get(views[index].sign.track_id)
            if owner and landmark.is_double_of(owner, is_odd=is_odd):
                self.forget(landmark)
        for view in (view for index, view in left.items() if index not in waiting):
            self.all.append(Landmark(view, self.optics))
            self._give(view, self.all[-1], seconds)

    def _set_aside(self, view: View, landmark: Landmark, seconds: float) -> None:
        """Leave out a box of the wrong size. If only such boxes come, the landmark was wrong."""
        self._boxes[view.sign.track_id] = None
        if landmark in self._present or view.is_cut_off:
            return
        self._present.add(landmark)
        landmark.odd_s += seconds
        if landmark.odd_s > (_ODD_PROVEN_S if landmark.belief.score >= PROVEN else _ODD_S):
            landmark.place.start_over(view)
            landmark.facing = Facing()

    def _give(self, view: View, landmark: Landmark, seconds: float) -> None:
        landmark.see(view, seconds)
        self._present.add(landmark)
        self._by_track.pop(landmark.sighting.track_id, None)
        self._boxes[view.sign.track_id] = self._by_track[view.sign.track_id] = landmark
