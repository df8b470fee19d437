"""Run one approach, and judge it by where the car truly was."""

from collections.abc import Sequence
from dataclasses import dataclass

from abc_perception.benchmarks.approaches.drive import Drive, Perceive
from abc_perception.benchmarks.approaches.scenarios import RED_TIME_S, Scenario
from abc_perception.braking.policy import BrakePolicy
from abc_perception.braking.settings import BrakeSettings
from abc_perception.results import LevelResult
from abc_perception.sim.course import TRAFFIC_LIGHT
from abc_perception.sim.optics import WIDTH
from abc_perception.sim.world import World
from abc_perception.vision.boxes import has_centre_in

_RUN_OUT_M = 0.3
_CLOSED_S, _PARKED_S = RED_TIME_S + 2, RED_TIME_S + 9
"""How long a standing car is watched: at a closed road, and anywhere else."""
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
    stopped_for_clutter: bool
    parked: bool


def approach(scenario: Scenario, perceive: Perceive) -> Outcome:
    """Drive up to the sign with the default settings, and past it if that is allowed."""
    settings, world, post = BrakeSettings(), scenario.world(), scenario.post
    policy = BrakePolicy(settings)
    policy.signs.sign_size_m = scenario.optics.sign_size * scenario.is_configured
    own_tracks: set[int] = set()

    def watched(world: World, time: float) -> Sequence[LevelResult]:
        results = perceive(world, time)
        own_tracks.update(_tracks_on_sign(results[0], scenario, world))
        return results

    drive = _flying_start(scenario, world, policy, watched)

    is_closed = post.label == 'no_entry'
    watch_s = _CLOSED_S if is_closed else _PARKED_S

    def is_over() -> bool:
        is_parked = world.car.speed == 0 and drive.halts and drive.halts[-1].seconds > watch_s
        return bool(is_parked) or world.along > post.x + _RUN_OUT_M

    def is_sighted() -> bool:
        signs = drive.results[0].signs if drive.results else ()
        return any(sign.urgent and sign.track_id in own_tracks for sign in signs)

    first_seen_at, is_possible = None, False
    if drive.until(lambda: is_sighted() or is_over(), _PATIENCE_S) and is_sighted():
        first_seen_at, speed = round(post.x - world.along, 3), world.car.speed
        reaction = scenario.conditions.motor_delay_s + scenario.lag_s
        needed = speed * reaction + speed**2 / (2 * scenario.deceleration)
        is_possible = needed <= first_seen_at - _last_halt(scenario, settings)
    drive.until(lambda: is_over() or world.along >= post.x, _PATIENCE_S)
    ran_red = world.along >= post.x and world.posts[0].label == 'red_light'
    drive.until(is_over, _PATIENCE_S)

    stops = [halt for halt in drive.halts if halt.seconds >= _A_STOP_S]
    own = [halt for halt in stops if halt.track_ids & own_tracks]
    stood = any(halt.along < post.x and halt.seconds >= settings.stop_time_s for halt in own)
    is_past = world.along >= post.x
    return Outcome(
        label=post.label,
        is_configured=scenario.is_configured,
        first_seen_at=first_seen_at,
        is_possible=is_possible,
        halted_before=round(post.x - own[0].along, 3) if own else None,
        drove_through=ran_red
        if post.label == TRAFFIC_LIGHT
        else is_past and (is_closed or not stood),
        stopped_twice=len(own) > 1,
        stopped_for_clutter=len(stops) > len(own),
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


def _tracks_on_sign(result: LevelResult, scenario: Scenario, world: World) -> set[int]:
    """Return the track ids of the boxes whose middle lies on the true sign."""
    plate = scenario.optics.plate(world.car, world.road, world.posts[0])
    if not plate:
        return set()
    outline = (*plate[0].min(axis=0).tolist(), *plate[0].max(axis=0).tolist())
    return {sign.track_id for sign in result.signs if has_centre_in(sign.box, outline)}


def _last_halt(scenario: Scenario, settings: BrakeSettings) -> float:
    """Return how near the sign the car may halt. A light must stay in view."""
    if scenario.post.label != TRAFFIC_LIGHT:
        return settings.stop_distance_m
    edge = abs(scenario.post.y) + scenario.optics.sign_size / 3
    return max(edge * scenario.optics.focal / (WIDTH / 2), settings.stop_distance_m)
