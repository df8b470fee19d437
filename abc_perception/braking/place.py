"""Remember a sign as a place beside the car's path, also once it has left the view."""

import math
from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from abc_perception.braking.motion import Motion, Pose
from abc_perception.braking.ranging import Depth, Ranging
from abc_perception.results import Sign

SURELY_PAST_M = 0.15
"""The car speeds up only this far past a sign, whose place is known to some centimetres."""
_SMALLEST_SIGN_M, _LARGEST_SIGN_M = 0.06, 0.15
_LONGEST_FOCAL, _USUAL_FOCAL = 0.87, 0.58
"""In frame widths. The longest is that of a 60° lens."""
_PROBE_SHARE = 0.5
_EDGE = 0.007
_MOST_STRETCH = 1.35
_ODD_SIZE, _SLOW_GROWTH = 1.38, 1.3
_LARGE_SIZE, _LARGEST_READABLE_SIZE = 0.15, 0.25
_FAR_M = 1.0
_AT_HAND_SIZE, _AT_HAND_M = 0.05, 1.0
"""Where a sign counts as reached if the car's travel is unknown."""


@dataclass(frozen=True)
class View:
    """A sign in one frame. Lengths in the picture are shares of the frame's width."""

    sign: Sign
    image_size: tuple[int, int]
    pose: Pose
    """Where the car was when the frame was taken."""
    is_round: bool = False

    @cached_property
    def pixels(self) -> float:
        """The box's longer side, or a round sign's height: turned, it seems wider off centre."""
        return max(self.sign.width / (_MOST_STRETCH if self.is_round else 1), self.sign.height, 1)

    @property
    def distance(self) -> float:
        """Perception's, which goes by the longer side, for `pixels`."""
        return self.sign.distance * max(self.sign.width, self.sign.height, 1) / self.pixels

    @cached_property
    def size(self) -> float:
        return self.pixels / self._width

    @property
    def is_tall(self) -> bool:
        return self.sign.height > 1.6 * self.sign.width and not self.is_cut_off

    @property
    def is_large(self) -> bool:
        """Whether the sign is close by, whatever the lens."""
        return self.size >= _LARGE_SIZE

    @cached_property
    def centre(self) -> complex:
        """From the middle of the frame, as right + i times down."""
        x1, y1, x2, y2 = self.sign.box
        return complex(x1 + x2 - self._width, y1 + y2 - self._height) / 2 / self._width

    @cached_property
    def is_cut_off(self) -> bool:
        x1, y1, x2, y2 = self.sign.box
        return min(x1, y1, self._width - x2, self._height - y2) <= _EDGE * self._width

    @property
    def shows_size(self) -> bool:
        """A round sign still shows its height while most of its width is in the frame."""
        _, top, _, bottom = self.sign.box
        is_full_height = min(top, self._height - bottom) > _EDGE * self._width
        is_mostly_in = self.sign.width > 0.8 * self.sign.height
        return not self.is_cut_off or (self.is_round and is_full_height and is_mostly_in)

    @cached_property
    def room_to_grow(self) -> float:
        """The factor by which the sign can grow on a straight path and still be whole."""
        across = self._width / (2 * abs(self.centre.real) * self._width + self.sign.width + 1)
        down = self._height / (2 * abs(self.centre.imag) * self._width + self.sign.height + 1)
        return min(across, down)

    def overlaps(self, other: 'View') -> bool:
        """Whether the middle of one lies within the other."""
        return abs(self.centre - other.centre) < max(self.size, other.size) / 2

    @property
    def _width(self) -> float:
        return self.image_size[0] or self.pixels

    @property
    def _height(self) -> float:
        return self.image_size[1] or self.pixels


class Place:
    """One sign's position, from all its sightings and the car's motion since."""

    def __init__(self, car: Motion, view: View, sign_size: float) -> None:
        """`sign_size` is the signs' real size in metres, or 0 if that is unknown."""
        self._car = car
        self.first_view = self.view = self._ranged_view = view
        self._ranging = Ranging(is_calibrated=view.sign.distance > 0)
        self._travel = self._right = self._least_right = 0.0
        self._recent: deque[View] = deque(maxlen=5)
        self.depth = Depth(0, 0, 0)
        self.probe_end = 0.0
        """The travel up to which the car is before the sign, whatever the lens."""
        self._range(view, sign_size)

    def see(self, view: View, sign_size: float) -> None:
        self.view = view
        if view.shows_size or not self._ranged_view.shows_size or self._ranging.is_empty:
            self._range(view, sign_size)

    def start_over(self) -> None:
        """Forget every sighting so far, before the next one."""
        self._ranging = Ranging(is_calibrated=self._ranging.is_calibrated)
        self._recent.clear()

    def fits_size(self, view: View) -> bool:
        """Whether the sign could have grown or shrunk to this box since its latest sightings."""
        least, most = self._size_range(view)
        return least * (0.5 if view.is_cut_off else 1 / _ODD_SIZE) < view.size < most * _ODD_SIZE

    def size_error(self, view: View) -> float:
        least, most = self._size_range(view)
        return abs(math.log(view.size**2 / (least * most)))

    def forget_travel(self) -> None:
        """Estimate the depth anew, from the last sighting on."""
        self._ranging.restart()

    @property
    def nearest(self) -> float:
        """The least distance that the car may still have to drive until it is level with it."""
        return self._path_to(self.depth.nearest)

    @property
    def likely(self) -> float:
        return self._path_to(self.depth.likely)

    @property
    def farthest(self) -> float:
        return self._path_to(self.depth.farthest)

    @property
    def offsets(self) -> tuple[float, float]:
        """How far left the sign will pass, at the least: if the car goes straight, or turns on."""
        point = self._seen_from_car(self.depth.likely, self._least_right)
        curvature = self._car.curvature
        if abs(curvature) < 1e-3:
            return point.imag, point.imag
        return point.imag, (1 - abs(1 + 1j * point * curvature)) / curvature

    @property
    def moved(self) -> float:
        """How far the car is from where it last saw the sign."""
        return abs(self._car.pose.position - self.view.pose.position)

    @property
    def turned(self) -> float:
        """The angle by which the car has turned left since it last saw the sign."""
        return self._car.pose.heading - self.view.pose.heading

    @property
    def should_be_visible(self) -> bool:
        """Whether the sign would now look much as it last did, so that missing it says much."""
        growth = self._growth(self.depth.likely, self.view.pose, self._car.pose)
        is_whole = growth < self.view.room_to_grow and not self.view.is_cut_off
        return is_whole and 0.8 < growth < 1.5 and abs(self.turned) < 0.15

    @property
    def is_swinging_into_view(self) -> bool:
        """Whether the sign is far, and a bend moves it inwards faster than nearing it does out."""
        left = -self._ranged_view.centre.real / _LONGEST_FOCAL
        inwards = self._car.curvature * math.copysign(self.depth.nearest, left)
        return self.nearest > _FAR_M and inwards > abs(left)

    def until_out_of_view(self, depth: float, margin: float) -> float:
        """Return the travel left until a sign of this depth is within a margin of the edge."""
        view = self._ranged_view
        growth = min(view.room_to_grow, _LARGEST_READABLE_SIZE / view.size) * (1 - margin)
        return self._path_to(depth) - depth / growth

    def mismatch(self, view: View) -> float:
        """Return how unlike this sign a view is: below 1 it may be the same sign."""
        last = self.view
        turn = view.pose.heading - last.pose.heading
        least, most = self._growth_range(last.pose, view.pose)
        low, high = 0.8 * least, 1.3 * most
        # A sign moves away from the picture's middle as it grows. Either may be measured badly.
        centre, by_size = view.centre - turn * _USUAL_FOCAL, view.size / last.size
        by_place = (centre / last.centre).real if last.centre else by_size
        growths = [min(max(growth, low), high) for growth in (by_size, by_place)]
        shifts = [abs(centre - last.centre * g) for g in growths if 0.68 < by_size / g < 1.5]
        if 0.7 < by_size < 1.4 and least < 1.3:
            shifts.append(abs(view.centre - last.centre))
        return min(shifts, default=math.inf) / (view.size + abs(turn) / 2)

    def _range(self, view: View, sign_size: float) -> None:
        # A light is of another size than the signs, so its calibrated distance is wrong.
        before, is_sign = self._ranged_view, view.is_round or not self.first_view.is_tall
        is_calibrated = is_sign and 0 < view.sign.distance < math.inf
        if is_calibrated != self._ranging.is_calibrated or view.shows_size > before.shows_size:
            self._ranging = Ranging(is_calibrated=is_calibrated)
        is_first = self._ranging.is_empty
        # Turning away from a sign lessens its depth as driving does.
        turn = view.pose.heading - before.pose.heading
        self._travel += view.pose.least_travel - before.pose.least_travel + turn * self._right
        self._ranged_view = view
        self._recent.append(view)
        remoteness = view.distance if is_calibrated else 1 / view.size
        self._ranging.add(self._travel, remoteness, view.pixels)
        self.depth = self._ranging.depth(has_odometry=self._car.has_odometry)
        if is_first:
            self.probe_end = view.pose.travel + _PROBE_SHARE * self.depth.nearest
        if self._ranging.grows_at_rest and (
            view.size >= _AT_HAND_SIZE
            or view.sign.distance <= _AT_HAND_M
            or view.room_to_grow < 1.3
        ):
            self.depth = Depth(0, 0, 0)

        widths, least_size = view.centre.real / view.size, sign_size
        if not sign_size or view.is_tall:
            least_size = _plausible_size(self.depth.nearest * view.size / _LONGEST_FOCAL)
            sign_size = _plausible_size(self.depth.likely * view.size / _USUAL_FOCAL)
        self._right, self._least_right = widths * sign_size, widths * least_size

    def _seen_from_car(self, depth: float, right: float) -> complex:
        return self._car.pose.to_car(self._ranged_view.pose.to_world(complex(depth, -right)))

    def _path_to(self, depth: float) -> float:
        """The path to a sign inside a bend is longer than its depth, and outside it is shorter."""
        point = self._seen_from_car(depth, self._right)
        return point.real / min(max(1 - point.imag * self._car.curvature, 0.85), 1.15)

    def _size_range(self, view: View) -> tuple[float, float]:
        """Return the least and the most that this box should measure."""
        least, most = [], []
        for earlier in self._recent:
            size = earlier.size * view.size / replace(view, is_round=earlier.is_round).size
            low, high = self._growth_range(earlier.pose, view.pose)
            least.append(size * low)
            most.append(size * high)
        return median(least), median(most)

    def _growth_range(self, earlier: Pose, later: Pose) -> tuple[float, float]:
        """A sign that hasn't grown yet may never do so."""
        depth = self.depth
        slowest = (
            self._growth(depth.farthest * _SLOW_GROWTH, earlier, later) if depth.has_grown else 1
        )
        fastest = self._growth(depth.nearest, earlier, later)
        return min(slowest, fastest), max(slowest, fastest)

    def _growth(self, depth: float, earlier: Pose, later: Pose) -> float:
        """Return the factor by which the sign grows from one pose to another."""
        then = depth - (earlier.travel - self._ranged_view.pose.travel)
        now = depth - (later.travel - self._ranged_view.pose.travel)
        return max(then, 1e-3) / max(now, 1e-3)


def _plausible_size(metres: float) -> float:
    return min(max(metres, _SMALLEST_SIGN_M), _LARGEST_SIGN_M)
