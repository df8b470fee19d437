"""Estimate where a thing stands on the floor, from its boxes and the car's motion between them.

A Kalman filter follows four numbers, none of which needs the lens or the thing's size:

    remoteness  the frame's width over the thing's height in it
    side        how far left of the camera's axis it is, in its own heights
    rate        by how much the remoteness falls for each metre that the car nears it
    focal       the focal length in frame widths, which turning shows

The depth is remoteness / rate. What is known beforehand of lens and size narrows the rate down.
"""

import cmath
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from abc_perception.arrays import Array
from abc_perception.braking.motion import Pose
from abc_perception.braking.view import View
from abc_perception.hierarchy import Traits

_USUAL_SIZES = {'sign': (0.095, 0.33), 'light': (0.13, 0.38), 'obstacle': (0.12, 0.45)}
"""In metres, each with the standard deviation of its logarithm."""
_KNOWN = 0.02
"""That of a size or a focal length that was given."""
_FOCAL_RANGE = (0.2, 2.5)
_WELL_SEEN, _ALIKE = 0.2, 0.13
"""The most doubt with which a thing teaches its size, and the doubt that is left for the next."""
_GROWTH_BIAS = 0.07
"""Boxes tend to be too large for small signs and too small for large ones."""
_SURE = 2.0
"""Standard deviations."""
_HEADING_NOISE_PER_RADIAN, _HEADING_NOISE_PER_M, _HEADING_NOISE = 0.006, 0.002, 1e-5
"""Variances, in square radians."""
_PLAIN_GROWTH = 1.25
_LARGEST_READABLE = 0.25
_SMALLEST_READABLE_PIXELS = 18


@dataclass
class Optics:
    """What is known of the lens and the signs, for all landmarks."""

    sign_size_m: float = 0.0
    """0 if perception hasn't been told."""
    focal: float = 0.62
    focal_doubt: float = 0.45
    """As a share. At first the lens may have anything from 30° to 120°."""
    sizes: dict[str, tuple[float, float]] = field(default_factory=_USUAL_SIZES.copy)
    """By kind, since the signs of one track are much alike."""


class Estimate(NamedTuple):
    """As from the camera at the last whole sighting. A margin is the most that it may be wrong."""

    point: complex
    """Ahead + i times left."""
    height: float
    focal: float
    depth_margin: float
    side_margin: float
    has_grown: bool
    is_stalled: bool
    """The thing comes no nearer although the car should move, as on a workbench."""
    metre: float
    """Under 1, the part of a metre that the car really covers for each one that it counts."""
    haste: float
    """Over 1, how many times faster the thing nears than the car's speed can explain."""

    @property
    def depth_doubt(self) -> float:
        """The depth's margin as a share of it."""
        return self.depth_margin / self.point.real


class Place:
    """One thing's place."""

    def __init__(self, view: View, optics: Optics) -> None:
        self._optics, self._traits = optics, Traits()
        self.start_over(view)

    def start_over(self, view: View) -> None:
        """Forget all but this sighting."""
        optics, remoteness = self._optics, 1 / view.size
        rate = 1 / (optics.focal * (optics.sign_size_m or _USUAL_SIZES['sign'][0]))
        self.view = self._first_view = self._whole_view = self._last_change = view
        self.mean: Array = np.array([remoteness, view.centre.real * remoteness, rate, optics.focal])
        spreads = remoteness, remoteness, 1.5 * rate, optics.focal * optics.focal_doubt
        self.covariance: Array = np.diag(spreads) ** 2
        self._measure(view)
        self.read_as(self._traits)

    def see(self, view: View) -> None:
        """Take in a sighting. One that the frame's edge cuts counts only for want of a better."""
        is_stale = self.view.is_cut_off or view.size > 1.5 * self.view.size
        is_news = is_stale and view.size > 0.7 * self.picture_from(view.pose)[1]
        if self._first_view.is_cut_off and not view.is_cut_off:
            self.start_over(view)
        elif not view.is_cut_off or is_news:
            self._move_to(view)
            self._measure(view)
            if not view.is_cut_off:  # Perception's distance is that of the whole box.
                self._whole_view = view
            self.view, growth = view, view.size / self._last_change.size
            if max(growth, 1 / growth) > _PLAIN_GROWTH:
                self._last_change = view
            self.read_as(self._traits)

    def read_as(self, traits: Traits) -> None:
        """Work out the estimate for this kind of thing."""
        self._traits = traits
        (remoteness, side, rate, _), variances = self.mean.tolist(), self.covariance.diagonal()
        size, size_doubt, focal, focal_doubt = self._expected_size_and_focal()
        usual, doubt = 1 / (size * focal), math.hypot(size_doubt, focal_doubt)
        noise = math.sqrt(variances[2])
        spread = math.hypot(noise, _GROWTH_BIAS * rate)
        # Growth overrules what was expected only where it puts the thing nearer.
        is_faster = rate - _SURE * spread > usual * (1 + _SURE * doubt)
        prior = rate if is_faster else 1.2 * doubt * usual
        trust = prior**2 / (prior**2 + spread**2)
        best = max(usual + trust * (rate - usual), usual / 20)
        error = math.hypot(spread * math.sqrt(trust) / best, math.sqrt(variances[0]) / remoteness)

        slowest, fastest = usual * math.exp(-2.2 * doubt), usual * math.exp(2.2 * doubt)
        plausible = max(best, slowest)
        share = size_doubt**2 / doubt**2
        size *= (usual / plausible) ** share
        side_error = math.hypot(size_doubt * math.sqrt(1 - share), share * error)
        point = complex(remoteness / plausible, side * size)
        self.estimate = Estimate(
            point,
            size,
            focal=1 / (plausible * size),
            depth_margin=point.real * (1 - 1 / (1 + _SURE * error)),
            side_margin=abs(point.imag) * (1 - 1 / (1 + _SURE * side_error)),
            has_grown=rate > 2 * _SURE * noise,
            is_stalled=self._should_have_grown(slowest, focal),
            metre=min(best / slowest, 1),
            haste=max(best / fastest, 1),
        )

    def teach_optics(self) -> None:
        """Pass on what this thing has shown of the lens, and of the size of its kind."""
        optics, (_, _, rate, focal) = self._optics, self.mean.tolist()
        doubt = max(math.sqrt(self.covariance[3, 3]) / focal, 0.12)
        if doubt <= optics.focal_doubt:
            optics.focal, optics.focal_doubt = focal, doubt
        if doubt < _WELL_SEEN and math.sqrt(self.covariance[2, 2]) < _WELL_SEEN * rate:
            size, (usual, spread) = 1 / (rate * focal), _USUAL_SIZES[self._traits.kind]
            if abs(math.log(size / usual)) < _SURE * spread:  # Else the car's speed is misjudged.
                optics.sizes[self._traits.kind] = size, _ALIKE

    def seen_from(self, pose: Pose, travel_share: float = 1) -> complex:
        """Return it as ahead + i times left. The share makes the car's travel longer or shorter."""
        start, estimate = self.view.pose, self.estimate
        shift = start.to_car(pose.position) * estimate.metre * travel_share
        return (estimate.point - shift) * cmath.rect(1, start.heading - pose.heading)

    def share_towards(self, view: View) -> float:
        """Return the plausible share of the car's travel that best fits a box's bearing."""
        start, estimate = self.view.pose, self.estimate
        ray = complex(estimate.focal, view.centre.real)
        ray *= cmath.rect(1, view.pose.heading - start.heading)
        shift = start.to_car(view.pose.position) * estimate.metre
        if not (across := (shift / ray).imag):
            return 1.0
        spread = min(2 * (estimate.depth_margin + view.pose.drift - start.drift) / abs(shift), 0.5)
        return min(max((estimate.point / ray).imag / across, 1 - spread), 1 + spread)

    def margin_along(self, heading: float, pose: Pose) -> float:
        """Return by how much it may be nearer in this direction than it seems from the pose."""
        start, estimate = self.view.pose, self.estimate
        turn = heading - start.heading
        own = estimate.depth_margin * math.cos(turn), estimate.side_margin * math.sin(turn)
        return math.hypot(*own, pose.drift - start.drift)

    def picture_from(self, pose: Pose, travel_share: float = 1) -> tuple[complex, float]:
        """Return where in the picture it should be, and how large."""
        estimate, point = self.estimate, self.seen_from(pose, travel_share)
        zoom = estimate.focal / max(point.real, 0.01)
        size = estimate.height * zoom
        return complex(point.imag * zoom, self.view.centre.imag * size / self.view.size), size

    def is_in_view(self, pose: Pose, *, whole: bool) -> bool:
        """Whether perception should find it from there, even if it is nearer than it seems."""
        view = self.view
        travel_doubt = abs(pose.heading - view.pose.heading) + pose.drift - view.pose.drift
        blur = min(0.01 + 0.3 * travel_doubt, 0.12)
        least = min(_SMALLEST_READABLE_PIXELS / view.frame_width, 0.9 * view.size)

        def is_framed(centre: complex, size: float) -> bool:
            reach = size / 2 + blur if whole else 0
            return (
                abs(centre.real) + reach * view.shape <= 0.5 - blur * whole
                and abs(centre.imag) + reach <= view.half_frame_height
                and least <= size <= max(1.2 * _LARGEST_READABLE, 1.1 * view.size)
            )

        shares = 1, 1 / (1 - self.estimate.depth_doubt / 2)
        return all(is_framed(*self.picture_from(pose, share)) for share in shares)

    def last_view(self, left: float, curvature: float, margin: float) -> float:
        """Return how far before it a path that passes `left` of it still has it in the picture.

        The margin is a share of the frame. Infinity means that the path never looks at it.
        """
        view, estimate = self.view, self.estimate
        aside = abs(left) + estimate.height / 2 * view.shape
        slope = (0.5 - margin) / estimate.focal * (1 - curvature * left)
        root = slope**2 - 2 * curvature * math.copysign(aside, left)
        if root < 0:
            return math.inf
        largest = (view.half_frame_height - margin) / (abs(view.centre.imag) / view.size + 0.5)
        largest = max(min(largest, _LARGEST_READABLE), 1e-3)
        return max(
            2 * aside / (slope + math.sqrt(root)), estimate.height * estimate.focal / largest
        )

    def _should_have_grown(self, rate: float, focal: float) -> bool:
        """Whether the car has covered much of the way to it since its size last changed."""
        before, depth = self._last_change, 1 / (self._last_change.size * rate)
        ray = complex(1, before.centre.real / focal) * cmath.rect(1, before.pose.heading)
        left = self.view.pose.to_car(before.pose.position + depth * ray).real / depth
        return left < 0.7 - 5 * before.size_error

    def _expected_size_and_focal(self) -> tuple[float, float, float, float]:
        """Return both, each followed by its doubt."""
        view, given, traits = self._whole_view, self._optics.sign_size_m, self._traits
        focal = self.mean.item(3)
        focal_doubt = math.sqrt(self.covariance[3, 3]) / focal
        size, size_doubt = self._optics.sizes[traits.kind]
        if given and traits.kind == 'sign':
            size, size_doubt = given, 2 * _KNOWN
        if not 0 < view.sign.distance < math.inf:
            return size, size_doubt, focal, focal_doubt
        # Perception takes every box for a sign, whose longer side has `sign_size_m`.
        product = view.sign.distance * max(view.sign.width, view.pixels) / view.frame_width
        if traits.kind != 'sign':
            focal, focal_doubt = (product / given, _KNOWN) if given else (focal, focal_doubt)
            return size, size_doubt, focal, focal_doubt
        if not traits.round:  # Its height is what counts here, and may be its shorter side.
            product = view.sign.distance * view.size
        if given:
            return given, _KNOWN, product / given, _KNOWN / 2
        return product / focal, _KNOWN, focal, _KNOWN / 2

    def _move_to(self, view: View) -> None:
        start, end = self.view.pose, view.pose
        shift, turn = start.to_car(end.position), end.heading - start.heading
        (remoteness, side, rate, focal), x, y = self.mean.tolist(), shift.real, shift.imag
        cos, sin = math.cos(turn), math.sin(turn)
        ahead, aside = remoteness - rate * x, side / focal - rate * y
        self.mean[:2] = ahead * cos + aside * sin, focal * (aside * cos - ahead * sin)
        change = np.array(
            [
                (cos, sin / focal, -x * cos - y * sin, -side * sin / focal**2),
                (-focal * sin, cos, focal * (x * sin - y * cos), -ahead * sin - rate * y * cos),
                (0, 0, 1, 0),
                (0, 0, 0, 1),
            ]
        )
        distance, pace = abs(shift), max(rate, 1 / (self.estimate.focal * self.estimate.height))
        heading_noise = _HEADING_NOISE + _HEADING_NOISE_PER_RADIAN * abs(turn)
        heading_noise += _HEADING_NOISE_PER_M * distance
        # A box's error lasts for many frames, and changes only as the box grows.
        wander = (view.size_error * remoteness) ** 2 * (0.002 + 2 * distance * pace / remoteness)
        noise = (
            wander + 0.02 * pace**2 * abs(end.drift - start.drift),
            (focal * remoteness) ** 2 * heading_noise,
            (0.1 * pace) ** 2 * distance,
            0,
        )
        self.covariance = change @ self.covariance @ change.T + np.diag(noise)

    def _measure(self, view: View) -> None:
        remoteness, left = 1 / view.size, view.centre.real
        self._correct(np.array((1, 0, 0, 0)), remoteness, view.size_error * remoteness)
        row, error = np.array((-left, 1, 0, 0)), 0.06 + 0.002 * remoteness
        # A figure that walks, or a turn that nobody reported, must not pass for a change in depth.
        if (surprise := (row @ self.mean) ** 2) > 9 * (row @ self.covariance @ row + error**2):
            self.covariance[1, 1] += 10 * surprise
        self._correct(row, 0, error)
        self.mean[0] = max(self.mean[0], 0.5 * remoteness)
        self.mean[3] = min(max(self.mean[3], _FOCAL_RANGE[0]), _FOCAL_RANGE[1])

    def _correct(self, row: Array, value: float, error: float) -> None:
        shared = self.covariance @ row
        gain = shared / (row @ shared + error**2)
        self.mean += gain * (value - row @ self.mean)
        self.covariance -= gain[:, None] * shared
