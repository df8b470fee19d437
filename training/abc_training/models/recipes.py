"""The sections of a recipe that describe its two networks."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from abc_training.engine.schedules import Schedule
from abc_training.engine.sections import Section, in_force, starts_at_zero


class ProposerRecipe(Section):
    """The proposer's shape and training."""

    widths: tuple[PositiveInt, PositiveInt, PositiveInt]
    depth: NonNegativeInt
    scenes: PositiveInt
    schedule: Schedule
    stem: Literal['pixels', 'patches'] = 'pixels'


class StageRecipe(Section):
    """One stage's convolutions, as channels and stride, and the width of its exit."""

    trunk: list[tuple[PositiveInt, PositiveInt]]
    branch: list[tuple[PositiveInt, PositiveInt]]
    hidden: PositiveInt


class ClassifierRecipe(Section):
    """The ABC network's shape and training."""

    crop_size: int = Field(ge=8, le=128)
    feedback: bool
    stages: list[StageRecipe]
    loss_weights: Annotated[
        dict[NonNegativeInt, list[NonNegativeFloat]], AfterValidator(starts_at_zero)
    ]
    schedule: Schedule
    refines_boxes: bool = False

    def weights_at(self, epoch: int) -> list[float]:
        """Return the loss weight of each level in this epoch."""
        return in_force(self.loss_weights, epoch)
