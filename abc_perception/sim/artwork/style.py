"""How one maker's signs differ from another's."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from abc_perception.sim.artwork.canvas import Colour
from abc_perception.sim.artwork.lettering import Typeface

T = TypeVar('T')


@dataclass(frozen=True)
class Style:
    """Inks, in BGR, and proportions. With an `rng`, each drawing also takes its own liberties."""

    red: Colour = (35, 30, 205)
    blue: Colour = (175, 85, 10)
    yellow: Colour = (20, 195, 250)
    green: Colour = (85, 120, 10)
    white: Colour = (245, 245, 245)
    black: Colour = (25, 25, 25)
    rim: float = 0.04
    """Width of the white edge, as a share of the radius."""
    band: float = 0.23
    """Width of the red ring or border."""
    stroke: float = 0.12
    """Width of the letters' lines."""
    lettering: float = 1.0
    """Height of the letters against the standard's."""
    spread: float = 1.0
    """Width of the word STOP against the standard's."""
    typeface: Typeface | None = None
    rng: np.random.Generator | None = None

    def between(self, low: float, high: float) -> float:
        """Pick a value. The standard drawing takes the middle."""
        return low + (high - low) * (self.rng.random() if self.rng else 0.5)

    def sometimes(self, probability: float) -> bool:
        """Decide on a variation. The standard drawing has none."""
        return self.rng is not None and self.rng.random() < probability

    def one_of(self, *choices: T) -> T:
        """Pick a choice. The standard drawing takes the first."""
        return choices[self.rng.integers(len(choices)) if self.rng else 0]


STANDARD = Style()
