"""The one question that is asked of every landmark: does the car's path pass it from its front?"""

import cmath
import math
from itertools import product
from typing import NamedTuple

import numpy as np

from abc_perception.braking.facing import Facing
from abc_perception.braking.motion import Motion
from abc_perception.braking.place import Place
from abc_perception.braking.settings import BrakeSettings
from abc_perception.hierarchy import Traits

_CURVE_SHARE = 0.85
"""The likeliest path keeps this much of the present curve, since that may end at any moment."""
_TIGHTEST_CURVATURE = 2.4
_ROADSIDE_M = 0.25
_WIDE_ROAD_M, _WIDE_ROAD_SIGNS = 0.6, 5
"""Without `max_sign_offset_m`, signs count up to this far aside, or this many times their size."""
_AHEAD_M = 0.05
"""A sign this close to the middle of the path is on neither side."""
_HALF_CAR_M = 0.15
_LEAST_FIT, _MOST_FIT = 0.15, 0.6
"""That a sign at the roadside must show. One that stands farther off needs more."""
_BENDS = np.radians(np.arange(-60, 61, 10))
_BEND_ODDS = 1 / (1 + (_BENDS / 0.2) ** 2)
"""That the road's heading at a sign differs so much from the expected one."""
_LONGEST_TURN = 2.0


class Claim(NamedTuple):
    """How a path passes a landmark."""

    ahead: float
    """The length of the path until it is level with it."""
    margin: float
    """By how much that may be shorter."""
    left: float
    curvature: float
    objection: str = ''
    """Why it is not for this car, on the path that the car is on."""
    is_possible: bool = True
    """Whether the car may yet take a path that it is meant for."""


def claim_of(
    place: Place, facing: Facing, traits: Traits, car: Motion, settings: BrakeSettings, slack: float
) -> Claim:
    """Try the likeliest path, and then the gentlest curve that would make the landmark count.

    `slack` in metres keeps a verdict from flipping back and forth.
    """
    pose, estimate = car.pose, place.estimate
    point = place.seen_from(pose)

    def along(spot: complex, curvature: float) -> Claim:
        ahead, left, turn = _passing(spot, curvature)
        doubt = place.margin_along(pose.heading + turn + math.pi / 2, pose)
        leeway = slack + min(doubt / 3, _ROADSIDE_M)
        objection = _too_far_aside(left, leeway, place, traits, settings)
        objection = 'it is off the path' if abs(turn) > _LONGEST_TURN else objection
        if not objection:  # The road may yet bend a little, and the sign's facing tells how.
            fits = _BEND_ODDS * facing.fits(pose.heading + turn + _BENDS, traits, estimate.focal)
            least = min(_LEAST_FIT * max(abs(left) / _ROADSIDE_M, 1) ** 2, _MOST_FIT)
            objection = 'it faces another road' * bool(fits.max() < least / (1.5 if slack else 1))
            ahead += left * float(fits @ _BENDS / fits.sum())
        return Claim(
            ahead, place.margin_along(pose.heading + turn, pose), left, curvature, objection
        )

    likely = along(point, _CURVE_SHARE * car.curvature)
    if not likely.objection:
        return likely
    sides = {'left': (1,), 'right': (-1,), 'both': (-1, 1)}[settings.sign_side]
    lefts = [0] if traits.kind == 'obstacle' else [side * _ROADSIDE_M for side in sides]
    farthest = place.seen_from(pose, 1 - estimate.depth_doubt)
    for spot, left in product((point, farthest), lefts):
        curvature = 2 * (spot.imag - left) / max(abs(spot) ** 2 - left**2, 1e-3)
        is_drivable = spot.real > 0 and abs(curvature) <= _TIGHTEST_CURVATURE
        if is_drivable and not (possible := along(spot, curvature)).objection:
            return possible._replace(objection=likely.objection)
    return likely._replace(is_possible=False)


def _passing(point: complex, curvature: float) -> tuple[float, float, float]:
    """Return an arc's length up to a point, how far left of it that lies, and the angle turned."""
    if abs(curvature) < 1e-3:
        return point.real, point.imag, 0.0
    radius, turn = cmath.polar(1 + 1j * curvature * point)
    return turn / curvature, (1 - radius) / curvature, turn


def _too_far_aside(
    left: float, leeway: float, place: Place, traits: Traits, settings: BrakeSettings
) -> str:
    height = place.estimate.height
    if traits.kind == 'obstacle':
        half_width = height * place.view.shape / 2
        return 'it is beside the path' if abs(left) - half_width > _HALF_CAR_M + leeway else ''
    side = 'left' if left > 0 else 'right'
    if abs(left) > _AHEAD_M + leeway and settings.sign_side not in ('both', side):
        return f'it stands on the {side} (sign_side)'
    reach = settings.max_sign_offset_m or max(_WIDE_ROAD_M, _WIDE_ROAD_SIGNS * height)
    if abs(left) > reach + leeway:
        return f'it is over {reach:.2f} m to the side (max_sign_offset_m)'
    return ''
