"""Run one approach, and judge it by where the car truly was."""

import math
from dataclasses import dataclass

from abc_perception.benchmarks.approaches.drive import Drive, Perceive
from abc_perception.benchmarks.approaches.scenarios import RED_TIME_S, Scenario
from abc_perception.braking.policy import BrakePolicy
from abc_perception.braking.settings import BrakeSettings
from abc_perception.results import LevelResult
from abc_perception.sim.course import TRAFFIC_LIGHT
from abc_perception.sim.optics import WIDTH
from abc_perception.sim.world import World

_RUN_OUT_M = 0.3
_PARKED_S = RED_TIME_S + 2
_PATIENCE_S = 40
_A_STOP_S = 0.5
"""A shorter standstill is no stop of its own."""


@dataclass(frozen=True)
class Outcome:
    """Lengths are in metres along the road."""

    label: str
    is_configured: bool
    first_seen_at: float | None
    """The distance to the sign when the guard first heard that it is urgent."""
    is_possible: bool
    """Whether full braking from that moment would have halted the car at its target."""
    halted_before: float | None
    """The distance to the sign at the first stop."""
    drove_through: bool
    stopped_twice: bool
    parked: bool


def approach(scenario: Scenario, perceive: Perceive) -> Outcome:
    """Drive up to the sign with the default settings, and past it if that is allowed."""
    settings, world, post = BrakeSettings(), scenario.world(), scenario.post
    policy = BrakePolicy(settings)
    policy.signs.sign_size_m = scenario.optics.sign_size * scenario.is_configured
    drive = _flying_start(scenario, world, policy, perceive)

    def is_over() -> bool:
        is_parked = world.car.speed == 0 and drive.halts and drive.halts[-1].seconds > _PARKED_S
        return bool(is_parked) or world.along > post.x + _RUN_OUT_M

    def is_sighted() -> bool:
        return bool(drive.results) and _shows_urgent(drive.results[0], scenario, world)

    first_seen_at, is_possible = None, False
    if drive.until(lambda: is_sighted() or is_over(), _PATIENCE_S) and is_sighted():
        first_seen_at, speed = post.x - world.along, world.car.speed
        reaction = scenario.conditions.motor_delay_s + scenario.lag_s
        needed = speed * reaction + speed**2 / (2 * scenario.deceleration)
        is_possible = needed <= first_seen_at - _last_halt(scenario, settings)
    drive.until(lambda: is_over() or world.along >= post.x, _PATIENCE_S)
    ran_red = world.along >= post.x and world.posts[0].label == 'red_light'
    drive.until(is_over, _PATIENCE_S)

    stops = [halt for halt in drive.halts if halt.seconds >= _A_STOP_S]
    stood = any(halt.along < post.x and halt.seconds >= settings.stop_time_s for halt in stops)
    is_past, is_closed = world.along >= post.x, post.label == 'no_entry'
    return Outcome(
        label=post.label,
        is_configured=scenario.is_configured,
        first_seen_at=first_seen_at,
        is_possible=is_possible,
        halted_before=post.x - stops[0].along if stops else None,
        drove_through=is_past and (is_closed or ran_red or not stood),
        stopped_twice=len(stops) > 1,
        parked=not is_closed and world.along <= post.x + _RUN_OUT_M,
    )


def _flying_start(
    scenario: Scenario, world: World, policy: BrakePolicy, perceive: Perceive
) -> Drive:
    """Bring the car and the policy up to speed on an empty road, which ends at the start."""
    world.car.x = world.along = -1.0 - 1.5 * scenario.conditions.speed**2 / scenario.acceleration
    nothing = [LevelResult(1, 1, image_size=(WIDTH, WIDTH))]
    drive = Drive(world, lambda *_: nothing, policy, scenario.conditions, seed=scenario.seed)
    drive.until(lambda: world.along >= 0, _PATIENCE_S)
    drive.perceive = perceive
    drive.halts.clear()
    return drive


def _shows_urgent(result: LevelResult, scenario: Scenario, world: World) -> bool:
    """Whether an urgent box lies on the sign, give or take the car's travel since the frame."""
    plate = scenario.optics.plate(world.car, world.road, world.posts[0])
    if not plate:
        return False
    (column, row), size = plate[0].mean(axis=0), plate[0][3, 1] - plate[0][0, 1]
    reach = size + 0.25 * abs(column - WIDTH / 2) + 0.1 * scenario.optics.focal
    return any(
        sign.urgent
        and math.dist((sign.box[0] + sign.width / 2, sign.box[1] + sign.height / 2), (column, row))
        < reach
        for sign in result.signs
    )


def _last_halt(scenario: Scenario, settings: BrakeSettings) -> float:
    """Return how near the sign the car may halt. A light must stay in view."""
    if scenario.post.label != TRAFFIC_LIGHT:
        return settings.stop_distance_m
    edge = abs(scenario.post.y) + scenario.optics.sign_size / 3
    return max(edge * scenario.optics.focal / (WIDTH / 2), settings.stop_distance_m)
