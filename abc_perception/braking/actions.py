"""What a sign can ask of the car, and the table that says which label asks for what."""

import math
import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache

from abc_perception.errors import InputError


class Action(IntEnum):
    """From the least cautious to the most."""

    IGNORE = 0
    CREEP = 1
    PAUSE = 2
    STOP = 3
    WAIT = 4
    BLOCK = 5


Table = Mapping[str, str | float]
"""For each label: an action's name, `lift`, or a limit in km/h."""
LIFT = 'lift'
ACTIONS = {action.name.lower(): action for action in Action}

DEFAULT_TABLE: dict[str, str | float] = {
    'stop': 'stop',
    'yield': 'creep',
    'stop_light': 'wait',
    'road_closed': 'block',
    'no_entry': 'block',
    'no_vehicles': 'block',
    **{f'speed_limit_{limit}': float(limit) for limit in (*range(10, 101, 10), 120)},
    'end_speed_limit_80': LIFT,
    'end_all_limits': LIFT,
    'end_zone': LIFT,
}


@lru_cache(1024)
def table_key(label: str) -> str:
    """Spell a label so that letter case, spaces and hyphens make no difference."""
    return re.sub(r'[\s-]+', '_', label.strip().casefold())


def checked_table(table: Table) -> dict[str, str | float]:
    """Return the table in one spelling, or raise InputError. Of two spellings, the later wins."""
    checked: dict[str, str | float] = {}
    for label, given in table.items():
        entry = given.strip().casefold() if isinstance(given, str) else given
        if isinstance(entry, str) and re.fullmatch(r'\d+(\.\d*)?', entry):
            entry = float(entry)
        is_limit = type(entry) in (int, float) and 0 < float(entry) < math.inf
        if not (is_limit or entry in (*ACTIONS, LIFT)):
            raise InputError(
                f'actions.{label} must be {", ".join(ACTIONS)}, {LIFT} or a limit in km/h, '
                f'not {given!r}'
            )
        checked[table_key(label)] = entry
    return checked


def deciding_label(table: Table, labels: Sequence[str]) -> str | None:
    """Of one sign's labels, finest first, return the one whose entry applies.

    The finest listed label wins, except that a user's entry for a group beats the defaults within
    that group. Only an entry for `stop` itself changes what a stop sign means.
    """
    listed = [label for label in labels if label in table]
    if listed and listed[0] != 'stop':
        for label in listed:
            if table[label] != DEFAULT_TABLE.get(label) and label not in ('urgent', 'routine'):
                return label
    return listed[0] if listed else None


def is_round(label: str) -> bool:
    """Whether the sign is known to be as tall as it is wide."""
    return label in ('stop', 'road_closed', 'no_entry', 'no_vehicles') or 'speed_limit' in label


@lru_cache(1024)
def lamp_colour(label: str) -> str:
    """Return red, yellow or green for a traffic light's label, and nothing for any other."""
    words = set(label.split('_'))
    if not words & {'light', 'lights'}:
        return ''
    names = {'red': 'red', 'yellow': 'yellow', 'amber': 'yellow', 'green': 'green', 'go': 'green'}
    return next((colour for word, colour in names.items() if word in words), '')
