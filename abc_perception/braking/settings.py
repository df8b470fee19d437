"""The brake guard's settings, among them its table of actions."""

import math
from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Annotated

from abc_perception.errors import InputError
from abc_perception.results import Sign


class Action(IntEnum):
    """What an urgent sign asks for, from the least cautious to the most."""

    IGNORE = 0
    CREEP = 1
    STOP = 2
    BLOCK = 3


LIFT = 'lift'
"""The table's entry for a sign that ends a speed limit. A number is a limit in km/h."""
ACTIONS = {action.name.lower(): action for action in Action}

_DEFAULT_TABLE: dict[str, str | float] = {
    'stop': 'stop',
    'yield': 'creep',
    'road_closed': 'block',
    'no_entry': 'block',
    'no_vehicles': 'block',
    **{f'speed_limit_{limit}': float(limit) for limit in (20, 30, 50, 60, 70, 80, 100, 120)},
    'end_speed_limit_80': LIFT,
    'end_all_limits': LIFT,
}


@dataclass(frozen=True)
class BrakeSettings:
    """Each field is a parameter of the `brake_guard` node."""

    brake_distance_m: Annotated[float, 'A sign counts once it is this near ...'] = 1.0
    brake_width_fraction: Annotated[float, '... or this share of the frame wide'] = 0.05
    confirm_frames: Annotated[int, 'Frames that confirm a sign'] = 3
    release_frames: Annotated[int, 'Frames without an unconfirmed sign that release it'] = 3
    stop_time_s: Annotated[float, 'Time at a stop sign, the braking included'] = 3.0
    creep_speed: Annotated[float, 'Speed past a yield sign, in m/s'] = 0.15
    creep_time_s: Annotated[float, 'Time to creep on once a yield sign is out of view'] = 1.0
    block_time_s: Annotated[float, 'Time to stay once a road-closed sign is out of view'] = 5.0
    speed_scale: Annotated[float, 'm/s for each km/h on a speed limit sign'] = 0.02
    perception_timeout_s: Annotated[float, 'Stop when level 1 is silent for this long'] = 0.3
    command_timeout_s: Annotated[float, 'Stop when the planner is silent for this long'] = 0.3
    max_frame_age_s: Annotated[float, 'Stop on frames whose stamps are older; 0 is off'] = 0.5
    actions: Annotated[
        dict[str, str | float], 'For a label: stop, creep, block, ignore, lift, or a limit in km/h'
    ] = field(default_factory=_DEFAULT_TABLE.copy)

    def __post_init__(self) -> None:
        """Refuse values out of range."""
        for name in (entry.name for entry in fields(BrakeSettings) if entry.name != 'actions'):
            value = getattr(self, name)
            if not (0 < value < math.inf or (value == 0 and name == 'max_frame_age_s')):
                raise InputError(f'{name} must be above 0, not {value}')
        if self.brake_width_fraction > 1:
            raise InputError(
                f'brake_width_fraction must be at most 1, not {self.brake_width_fraction}'
            )
        for label, entry in self.actions.items():
            is_limit = type(entry) in (int, float) and 0 < float(entry) < math.inf
            if not (is_limit or entry in (*ACTIONS, LIFT)):
                raise InputError(
                    f'actions.{label} must be {", ".join(ACTIONS)}, {LIFT} or a limit in km/h, '
                    f'not {entry!r}'
                )

    def nearness(self, sign: Sign, image_width: int) -> float:
        """Return 1 or more for a sign in range, by its distance or its width."""
        if not image_width:
            return math.inf
        by_width = sign.width / image_width / self.brake_width_fraction
        return max(by_width, self.brake_distance_m / sign.distance if sign.distance > 0 else 0)
