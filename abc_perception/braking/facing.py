"""Tell which road a sign faces, from how its box's shape changes with the place it is seen from.

A sign that faces the camera's own road keeps its shape as the car nears it. One that faces a
crossing road starts as a sliver, and widens.
"""

import math
from typing import NamedTuple

import numpy as np

from abc_perception.arrays import Array
from abc_perception.braking.view import View
from abc_perception.hierarchy import Traits

_HEADINGS = np.linspace(0, math.tau, 72, endpoint=False)
_TOLERANCE = math.radians(20)
"""The standard deviation of the angle between a sign and its road."""
_IS_NEAR = np.exp((np.cos(_HEADINGS[:, None] - _HEADINGS) - 1) / _TOLERANCE**2)
_ROUND, _SHAPES = (1.0, 0.08), {'sign': (1.0, 0.22), 'light': (0.42, 0.28)}
"""Width over height from the front, and the standard deviation of its logarithm."""
_OPPOSITE = math.cos(math.radians(120))
_NEW_VIEWPOINT, _MOST_LOOKS = 0.06, 16


class Look(NamedTuple):
    """How a sign looked from one viewpoint."""

    heading: float
    left: float
    shape: float
    """The logarithm of its box's width over its height."""
    error: float
    frames: int = 1


class Facing:
    """The shapes that one sign has shown."""

    def __init__(self) -> None:
        self.looks: list[Look] = []
        self._fits: Array | None = None

    def see(self, view: View) -> None:
        shape = math.log(max(view.sign.width, 1) / max(view.sign.height, 1))
        if view.is_cut_off and shape <= self.shape[0]:  # It is at least that wide.
            return
        look = Look(
            view.pose.heading, view.centre.real, shape, 0.05 + 1.5 / max(view.sign.width, 1)
        )
        # No face shows to opposite sides, so boxes from before a U-turn were another thing's.
        self.looks = [old for old in self.looks if math.cos(old.heading - look.heading) > _OPPOSITE]
        last = self.looks[-1] if self.looks else look
        moved = abs(look.heading - last.heading) + abs(look.left - last.left)
        if last is look or moved > _NEW_VIEWPOINT:
            self.looks = [*self.looks[1 - _MOST_LOOKS :], look]
        else:
            share = 1 / min(last.frames + 1, 5)
            self.looks[-1] = last._replace(
                shape=last.shape + share * (shape - last.shape),
                error=last.error + share * (look.error - last.error),
                frames=last.frames + 1,
            )
        self._fits = None

    @property
    def shape(self) -> tuple[float, float]:
        """The logarithm of its boxes' mean width over height, and the error of that."""
        weight = sum(look.error**-2 for look in self.looks) or 1e-9
        return sum(look.shape / look.error**2 for look in self.looks) / weight, weight**-0.5

    def fits(self, headings: Array, traits: Traits, focal: float) -> Array:
        """Return how well it suits roads with these headings, from 0 to 1."""
        if not self.looks or traits.kind not in _SHAPES:
            return np.ones_like(headings)
        if self._fits is None:
            self._fits = self._weigh(traits, focal)
        return np.asarray(np.interp(headings % math.tau, _HEADINGS, self._fits))

    def _weigh(self, traits: Traits, focal: float) -> Array:
        heading, left, shape, error, frames = np.array(self.looks).T[..., None]
        usual, doubt = _ROUND if traits.round else _SHAPES[traits.kind]
        turn = _HEADINGS - heading
        width = np.cos(turn) + left / focal * np.sin(turn)
        misfit, weight = shape - np.log(usual * np.maximum(width, 0.05)), error**-2
        weight *= np.minimum(frames / 3, 1)  # A single box may be far off.
        # The sign's true shape is the same in all looks, so their common misfit counts only once.
        common = (weight * misfit).sum(axis=0) ** 2 / (weight.sum() + doubt**-2)
        cost = (weight * misfit**2).sum(axis=0) - common
        odds = np.exp((cost.min() - cost) / 2)
        fits = _IS_NEAR @ odds
        return np.asarray(fits / fits.max())
