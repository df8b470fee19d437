"""Training labels beside the hierarchy's own class ids, which count from 0."""

from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.artwork.vocabulary import GTSRB_LABELS, LABELS

BACKGROUND = -1
"""No sign: level 1 must reject it."""

FOREIGN = -2
"""A sign outside the hierarchy: level 1 may say anything but urgent; later levels are unsure."""

AMBIGUOUS = -3
"""Neither clearly a sign nor clearly none, and so not trained on."""


def vocabulary_names(hierarchy: Hierarchy) -> list[str]:
    """Name each class of an `abc-train bundle` model. GTSRB's classes go by their ids."""
    return [*GTSRB_LABELS, *hierarchy.levels[-1].labels[len(GTSRB_LABELS) :]]


def training_labels(hierarchy: Hierarchy) -> dict[str, int]:
    """Give each label of the vocabulary its class id, or FOREIGN if the hierarchy lacks it."""
    names = vocabulary_names(hierarchy)
    return {label: names.index(label) if label in names else FOREIGN for label in LABELS}
