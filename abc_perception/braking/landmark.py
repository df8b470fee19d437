"""All that is known of one sign, light or obstacle."""

import math

from abc_perception.braking.belief import SOLID, Belief
from abc_perception.braking.claim import Claim, claim_of
from abc_perception.braking.facing import Facing
from abc_perception.braking.meanings import Meaning, Meanings
from abc_perception.braking.motion import Motion, Pose
from abc_perception.braking.place import Optics, Place
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.view import View
from abc_perception.hierarchy import UNKNOWN, Traits
from abc_perception.results import LevelResult, Sign

_SIZE_TOLERANCE = math.log(1.45)
_SHORTEST, _LONGEST = 0.5, 1.6
"""The way since the last sighting may have been this share of the counted one."""
_SLACK_M = 0.04
_IDLE_S, _GAP_S = 1.5, 0.3
_LEFT_BEHIND_M = 1.2


class Landmark:
    """What it is, where it stands, which way it faces, and whether it is meant for this car."""

    def __init__(self, view: View, optics: Optics) -> None:
        self.place, self.facing, self.belief = Place(view, optics), Facing(), Belief()
        self.traits = Traits()
        self.claim = Claim(math.inf, 0, 0, 0, 'it asks for nothing', is_possible=False)
        self.sighting, self.last_view = view.sign, view
        """The latest, at any level."""
        self.odd_s = 0.0
        """For how long its boxes have been of the wrong size."""
        self._first_pixels = view.pixels
        self._answers: dict[int, Sign] = {}
        self.level_with: float | None = None
        """The car's travel where it passed the landmark as its own."""

    @property
    def is_passed(self) -> bool:
        return self.level_with is not None

    @property
    def has_neared(self) -> bool:
        """Whether it is plainly larger than it first was."""
        return self.last_view.pixels > 1.2 * self._first_pixels + 2

    @property
    def is_lost(self) -> bool:
        return self.belief.missed_s > _IDLE_S

    def may_be(self, meaning: Meaning) -> bool:
        """Whether it is that kind of thing. Only a light changes between urgent and routine."""
        if meaning.label and meaning.traits.kind != self.traits.kind:
            return False
        return self.traits.kind == 'light' or meaning.is_urgent == self.belief.voted.is_urgent

    def misfit(self, view: View) -> tuple[float, float]:
        """Return how far a box is off in place and in size. Up to 1 is usual."""
        turn = abs(view.pose.heading - self.place.view.pose.heading)
        fits = []
        shares = [1, self.place.share_towards(view)]
        if not self.place.estimate.has_grown:  # Nothing shows yet that the car moves as it counts.
            shares += [_SHORTEST, 0, _LONGEST]
        for share in shares:
            centre, size = self.place.picture_from(view.pose, share)
            growth = math.log(view.size / size)
            if view.is_cut_off if growth < 0 else self.place.view.is_cut_off:
                growth /= 2.5
            # Only a box of the right size may be anywhere near. Any other must lie on the thing.
            is_alike = abs(growth) <= _SIZE_TOLERANCE
            reach = view.size + 0.02 + 0.3 * turn if is_alike else min(view.size, size) / 2
            fits.append((abs(view.centre - centre) / reach, abs(growth) / _SIZE_TOLERANCE))
        return min(fits, key=max)

    def is_double_of(self, other: 'Landmark', *, is_odd: bool) -> bool:
        """Whether it is a stale copy of another, whose boxes keep coming where its own should."""
        own, theirs = self.belief, other.belief
        is_alike = self.traits.kind == other.traits.kind == 'light' or own.voted == theirs.voted
        return is_alike and own.absent_s > _GAP_S and not (is_odd and own.score >= SOLID)

    def see(self, view: View, seconds: float) -> None:
        self.odd_s, self.last_view = 0.0, view
        if view is not self.place.view:
            self.place.see(view)
        self.facing.see(view)
        self.belief.see(view.size, seconds)
        self.place.teach_optics()

    def miss(self, pose: Pose, seconds: float) -> None:
        size = self.place.picture_from(pose)[1] if self.is_in_view(pose) else 0
        self.belief.miss(size, seconds)

    def read(
        self,
        view: View,
        result: LevelResult,
        meanings: Meanings,
        settings: BrakeSettings,
        seconds: float,
    ) -> None:
        """Note what one level calls it."""
        sign = self.sighting = self._answers[result.level] = view.sign
        if sign.label == UNKNOWN and result.level > 1:
            return
        self.belief.read(
            meanings.of(self._answers, result.level, settings.actions),
            result.level,
            is_final=result.level >= result.level_count,
            weight=view.size * (0.1 if view.is_cut_off else 1),  # A part is easily misread.
            seconds=seconds,
        )
        traits = self.belief.voted.traits
        if (traits.kind, traits.round) != (self.traits.kind, self.traits.round):
            del self.facing.looks[:-1]  # The earlier boxes may have been another thing's.
            self.traits = traits
            self.place.read_as(traits)

    def is_in_view(self, pose: Pose) -> bool:
        """An obstacle that was last seen at the picture's edge may simply have walked out."""
        return self.place.is_in_view(pose, whole=self.traits.kind != 'obstacle')

    def follow(self, car: Motion, settings: BrakeSettings) -> None:
        """Ask afresh whose it is. What the car has passed as its own stays so, until seen again."""
        travel = car.pose.travel
        if self.level_with is not None and self.place.view.pose.travel <= self.level_with <= travel:
            self.claim = self.claim._replace(ahead=self.level_with - travel)
            return
        before, self.level_with = self.claim, None
        if self.traits.kind == 'obstacle' and before.objection and self.belief.missed_s > _GAP_S:
            self.claim = before._replace(is_possible=False)  # In the path, it would be in view.
            return
        slack = 0 if before.objection else _SLACK_M
        self.claim = claim = claim_of(self.place, self.facing, self.traits, car, settings, slack)
        if claim.ahead <= 0 < before.ahead and not claim.objection:
            self.level_with = travel + claim.ahead

    def is_history(self, pose: Pose, settings: BrakeSettings) -> bool:
        """Whether it is out of sight, and either of no concern or left behind."""
        belief = self.belief
        if not self.is_lost:
            return False
        if not (belief.matters and belief.is_confirmed(settings)):
            return True
        return self.place.seen_from(pose).real < -_LEFT_BEHIND_M
