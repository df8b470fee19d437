import math

import numpy as np
import pytest

from abc_perception.errors import InputError
from abc_perception.sim.camera import Camera
from abc_perception.sim.car import Car
from abc_perception.sim.course import Post, parse_course
from abc_perception.sim.optics import Optics, focal_length
from abc_perception.sim.road import Road
from abc_perception.sim.world import World


def test_signs_are_named_by_id_or_label():
    assert parse_course(['14 3 -0.25', ' Stop  3 -.25 ']) == [Post('stop', 3, -0.25)] * 2
    assert parse_course(['yield 1 0 90'])[0].turn == pytest.approx(math.pi / 2)


@pytest.mark.parametrize('entry', ['', 'stop 3', 'stpo 3 0', '999 3 0', 'stop nan 0', 'stop 1e9 0'])
def test_a_bad_sign_is_refused_by_name(entry):
    with pytest.raises(InputError, match=f'"{entry}"'):
        parse_course([entry])


@pytest.mark.parametrize('text', ['3 1', '3 0 90', '3 1 90, 3.5 1 90', '1 1 inf'])
def test_a_bad_curve_is_refused(text):
    with pytest.raises(InputError, match='curve'):
        Road.parse(text)


def test_the_driver_follows_an_oval_back_to_the_start():
    road = Road.parse(f'2 1 180, {4 + math.pi} 1 180')
    world = World(road, [], Car(), red_time_s=1)
    for _ in range(round((4.5 + math.tau) * 50)):
        world.drive(1, world.car.speed * world.steering(), 0.02)
        assert abs(world.car.position - road.point(world.along)) < 0.05
    assert abs(world.car.position) < 0.15


def test_a_light_turns_green_once_the_car_has_waited():
    world = World(Road(), parse_course(['traffic_light 1 -0.25']), Car(), red_time_s=2)
    labels = []
    for _ in range(3):
        world.drive(0, 0, 0.9)
        labels.append(world.posts[0].label)
    assert labels == ['red_light', 'red_light', 'green_light']


@pytest.mark.parametrize(('lens', 'size'), [(60, 0.15), (120, 0.1)])
def test_a_sign_is_drawn_where_the_ground_truth_says(lens, size):
    optics = Optics(focal_length(lens), size)
    posts = parse_course(['no_entry 1 -0.3', 'no_entry 1 0.3 180'])
    frame, (sign,) = Camera(posts, optics=optics).render(Car())
    x1, y1, x2, y2 = sign.box
    assert (x1 + x2) / 2 == pytest.approx(320 + 0.3 * optics.focal, abs=1)
    assert y2 - y1 == pytest.approx(size * optics.focal, abs=2)
    blue, _, red = np.median(frame[y1:y2, x1:x2], axis=(0, 1))
    assert red > blue + 30
