"""Whether a path that the car may take passes a landmark from its front."""

import pytest

from abc_perception.braking.claim import claim_of
from abc_perception.braking.facing import Facing
from abc_perception.braking.motion import Motion, Pose
from abc_perception.braking.place import Optics, Place
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.view import View
from abc_perception.hierarchy import Traits
from abc_perception.results import Sign


def seen(box):
    return View(Sign('stop', 0, 1, True, box, distance=1.0), (640, 480), Pose())


def claim(box, travel=0):
    """The sign is a metre ahead when it is seen, and only those on the right count."""
    view, facing, car = seen(box), Facing(), Motion(Pose(complex(travel), travel=travel))
    for _ in range(3):
        facing.see(view)
    place, settings = Place(view, Optics(sign_size_m=0.1)), BrakeSettings(sign_side='right')
    return claim_of(place, facing, Traits(round=True), car, settings, 0)


def test_a_bend_may_bring_a_sign_on_the_left():
    found = claim((260, 200, 300, 240))
    assert (found.objection, found.is_possible) == ('it stands on the left (sign_side)', True)


def test_no_bend_brings_a_sign_at_the_roadside_that_faces_another_road():
    found = claim((415, 200, 425, 240))
    assert (found.objection, found.is_possible) == ('it faces another road', False)


def test_no_bend_brings_a_sign_that_is_behind_the_car():
    assert not claim((260, 200, 300, 240), travel=2).is_possible


@pytest.mark.parametrize(('width', 'looks'), [(10, 1), (30, 2)])
def test_a_cut_off_box_shows_only_that_a_sign_is_at_least_so_wide(width, looks):
    facing = Facing()
    facing.see(seen((500, 200, 520, 240)))
    facing.see(seen((640 - width, 200, 640, 240)))
    assert len(facing.looks) == looks


@pytest.mark.parametrize(('heading', 'looks'), [(1.6, 2), (-3, 1), (6, 2)])
def test_boxes_from_before_a_u_turn_say_nothing_of_which_way_a_sign_faces(heading, looks):
    facing, first = Facing(), seen((500, 200, 520, 240))
    facing.see(first)
    facing.see(View(first.sign, (640, 480), Pose(heading=heading)))
    assert len(facing.looks) == looks
