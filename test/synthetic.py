"""A cheap stand-in for the camera and the model, for tests of the brake policy in closed loop."""

import math
from itertools import count

import numpy as np

from abc_perception.benchmarks.approaches.drive import Conditions, Drive
from abc_perception.braking.actions import DEFAULT_TABLE
from abc_perception.braking.policy import BrakePolicy
from abc_perception.braking.settings import BrakeSettings
from abc_perception.results import LevelResult, Sign
from abc_perception.sim.car import Car
from abc_perception.sim.course import STOP_LINE, parse_course
from abc_perception.sim.optics import HEIGHT, WIDTH, Optics
from abc_perception.sim.road import Road
from abc_perception.sim.world import World

GROUPS = {
    'stop': 'give_way',
    'yield': 'give_way',
    'no_entry': 'road_closed',
    'red_light': 'stop_light',
    'yellow_light': 'stop_light',
    'green_light': 'go_light',
    'crosswalk': 'information',
    'pedestrians': 'danger',
    'priority_road': 'priority',
    'end_zone': 'derestriction',
    'unknown': 'unknown',
    **{label: 'speed_limit' for label in DEFAULT_TABLE if label.startswith('speed_limit')},
}


def levels_of(sightings):
    """Return three levels for (label, box, track id, distance) rows. `unknown` is urgent."""
    levels = [[], [], []]
    for label, box, track_id, distance in sightings:
        urgent = GROUPS[label] in ('give_way', 'road_closed', 'stop_light', 'unknown')
        names = 'urgent' if urgent else 'routine', GROUPS[label], label
        for level, name in zip(levels, names, strict=True):
            level.append(Sign(name, 0, 0.9, urgent, box, track_id, distance))
    return [LevelResult(n, 3, tuple(signs), (WIDTH, HEIGHT)) for n, signs in enumerate(levels, 1)]


class Detector:
    """Finds signs from about 13 pixels, with misses and with noisy, biased boxes.

    `read(post, time)` gives the label that is reported, or None for a miss.
    """

    def __init__(self, optics, *, calibrated=True, seed=0, read=lambda post, _: post.label):
        self.optics, self.read, self.sign_size = optics, read, optics.sign_size * calibrated
        self._rng = rng = np.random.default_rng(seed)
        self._bias, self._extra_pixels = rng.uniform(0.97, 1.03), rng.uniform(-0.5, 1.5)
        self._ripple_phase = rng.uniform(0, math.tau)
        self._tracks, self._ids = {}, count(1)

    def __call__(self, world, time):
        sightings = []
        for index, post in enumerate(world.posts):
            plate = post.label != STOP_LINE and self.optics.plate(world.car, world.road, post)
            found = plate and self._box(plate[0], is_light=post.label.endswith('_light'))
            if found and (label := self.read(post, time)):
                track_id, seen = self._tracks.get(index, (0, -math.inf))
                track_id = track_id if time - seen <= 0.6 else next(self._ids)
                self._tracks[index] = track_id, time
                distance = self.optics.focal * self.sign_size / found[1] or math.nan
                sightings.append((label, found[0], track_id, distance))
        return levels_of(sightings)

    def _box(self, quad, is_light):
        (left, top), (right, _), _, (_, bottom) = quad.tolist()
        x, y, size = (left + right) / 2, (top + bottom) / 2, bottom - top
        aspect = (right - left) / size * (0.4 if is_light else 1)
        if right - left < 0.3 * size or self._rng.random() > min((size - 10) / 6, 0.95):
            return None
        ripple = 0.035 * math.sin(8 * math.log(size) + self._ripple_phase)
        size *= self._bias + ripple + self._rng.normal(0, 0.02)
        size += self._extra_pixels + self._rng.normal(0, 0.6)
        width = size * aspect
        if abs(x - WIDTH / 2) > WIDTH / 2 - 0.2 * width or y < 0.2 * size:
            return None
        edges = x - width / 2, y - size / 2, x + width / 2, y + size / 2
        limits = (WIDTH, HEIGHT) * 2
        box = tuple(min(max(round(e), 0), end) for e, end in zip(edges, limits, strict=True))
        return box, max(size, width)


def race(
    *signs, curves='', calibrated=True, read=None, optics=None, car=None, settings=None, **how
):
    """Return a drive from rest along these signs. `how` are its Conditions."""
    optics = optics or Optics()
    world = World(Road.parse(curves), parse_course(signs), car or Car(), red_time_s=8)
    detector = Detector(optics, calibrated=calibrated, **({'read': read} if read else {}))
    policy = BrakePolicy(BrakeSettings(**with_defaults(settings or {})))
    policy.signs.sign_size_m = detector.sign_size
    return Drive(world, detector, policy, Conditions(**how))


def with_defaults(settings):
    """Add the default table under the given actions, as the node does."""
    return settings | {'actions': DEFAULT_TABLE | settings.get('actions', {})}
