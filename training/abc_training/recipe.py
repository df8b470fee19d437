"""The settings of a training run, as read from YAML."""

from __future__ import annotations

from pathlib import Path

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from abc_perception.bundle import Thresholds
from abc_perception.errors import InputError
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.signs import CLASS_COUNT
from abc_perception.yaml_file import read_yaml

SHIPPED = Path(__file__).parent / 'recipes' / 'driving.yaml'


class Section(BaseModel):
    """A part of a recipe. A mistyped key is an error."""

    model_config = ConfigDict(extra='forbid', frozen=True)


class Schedule(Section):
    """How long and how fast a network trains."""

    epochs: PositiveInt
    batch_size: int = Field(ge=8)
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat


class ProposerRecipe(Section):
    """The proposer's shape and training."""

    widths: tuple[PositiveInt, PositiveInt, PositiveInt]
    depth: NonNegativeInt
    scenes: PositiveInt
    schedule: Schedule


class MiningRecipe(Section):
    """How many candidates to collect for the classifier."""

    threshold: float = Field(gt=0, lt=1)
    scenes: PositiveInt
    road_passes: PositiveInt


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
    loss_weights: dict[NonNegativeInt, list[NonNegativeFloat]]
    schedule: Schedule

    def weights_at(self, epoch: int) -> list[float]:
        """Return the loss weight of each level in this epoch."""
        return self.loss_weights[max(start for start in self.loss_weights if start <= epoch)]


class Recipe(Section):
    """Everything that determines a bundle, apart from the data."""

    hierarchy: str
    seed: NonNegativeInt
    validation_share: float = Field(gt=0, lt=1)
    proposer: ProposerRecipe
    mining: MiningRecipe
    classifier: ClassifierRecipe
    thresholds: Thresholds


def load_recipe(path: Path) -> tuple[Recipe, Hierarchy]:
    """Read a recipe and its hierarchy, and check that they fit each other."""
    try:
        recipe = Recipe.model_validate(read_yaml(path))
    except ValidationError as error:
        faults = (f'{".".join(map(str, e["loc"]))}: {e["msg"]}' for e in error.errors())
        raise InputError(f'{path}: {"; ".join(faults)}') from error
    hierarchy = Hierarchy.load(path.parent / recipe.hierarchy)
    depth, weights = len(hierarchy.levels), recipe.classifier.loss_weights
    if len(recipe.classifier.stages) != depth:
        raise InputError(f'{path}: the hierarchy has {depth} levels, so it needs {depth} stages')
    if 0 not in weights or any(len(row) != depth for row in weights.values()):
        raise InputError(f'{path}: loss_weights must start at epoch 0, with {depth} weights a row')
    if len(hierarchy.levels[-1].labels) != CLASS_COUNT:
        raise InputError(f'{path}: the hierarchy must hold the {CLASS_COUNT} classes of GTSRB')
    return recipe, hierarchy
