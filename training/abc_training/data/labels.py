"""Training labels beside the hierarchy's own class ids, which count from 0."""

BACKGROUND = -1
"""No sign: level 1 must reject it."""

FOREIGN = -2
"""A sign outside the hierarchy: level 1 may say anything but urgent; later levels are unsure."""

AMBIGUOUS = -3
"""Neither clearly a sign nor clearly none, and so not trained on."""
