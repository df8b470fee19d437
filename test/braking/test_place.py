"""What the guard makes of a place that it is unsure of, and what it learns for the next."""

import math

import pytest

from abc_perception.braking.claim import claim_of
from abc_perception.braking.facing import Facing
from abc_perception.braking.landmark import Landmark
from abc_perception.braking.motion import Motion, Pose
from abc_perception.braking.place import Optics, Place
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.view import View
from abc_perception.hierarchy import Traits
from abc_perception.results import Sign
from abc_perception.sim import optics as lenses
from synthetic import BARE, race, reaches, stands


def seen(box, distance=math.nan, travel=0):
    pose = Pose(complex(travel), travel=travel)
    return View(Sign('stop', 0, 1, True, box, distance=distance), (640, 480), pose)


def sure_and_unsure(box):
    """Return the same place, with and without a distance from perception."""
    unsure = Place(seen(box), Optics())
    size = unsure.estimate.height
    return Place(seen(box, unsure.estimate.point.real), Optics(size)), unsure


def test_a_thing_that_may_be_nearer_than_it_seems_may_have_left_the_picture():
    pose = Pose(0.65 + 0j, travel=0.65)
    places = sure_and_unsure((440, 220, 465, 245))
    assert [place.is_in_view(pose, whole=True) for place in places] == [True, False]


def test_a_bend_may_still_bring_a_sign_that_may_be_farther_than_it_seems():
    car = Motion(Pose(1.55 + 0j, travel=1.55))
    claims = [
        claim_of(place, Facing(), Traits(), car, BrakeSettings(), 0)
        for place in sure_and_unsure((600, 220, 625, 245))
    ]
    assert [(bool(c.objection), c.is_possible) for c in claims] == [(True, False), (True, True)]


def test_a_box_that_the_edge_cuts_says_nothing_of_the_lens():
    place = Place(seen((500, 220, 540, 260), 1.0), Optics(0.1))
    focal = place.estimate.focal
    place.see(seen((590, 200, 640, 270), 0.45, travel=0.43))  # Whole, it would be 89 pixels wide.
    assert place.view.is_cut_off
    assert place.estimate.focal == pytest.approx(focal, rel=0.03)


def test_a_thing_that_seemed_passed_is_ahead_again_once_it_is_seen_there():
    box = 380, 220, 420, 260
    landmark = Landmark(seen(box, 1.0), Optics(0.1))

    def ahead_at(travel):
        landmark.follow(Motion(Pose(complex(travel), travel=travel)), BrakeSettings())
        return landmark.claim.ahead

    assert ahead_at(0.9) > 0 > ahead_at(1.1) > ahead_at(1.5)
    assert landmark.is_passed
    landmark.place.start_over(seen(box, 1.0, travel=1.5))
    assert ahead_at(1.5) == pytest.approx(1, abs=0.1)
    assert not landmark.is_passed


def after_a_bend(size, **how):
    optics = lenses.Optics(lenses.focal_length(70), size)
    drive = race('stop 4.5 -0.25', 'stop 8 -0.25', curves='2 1.5 50', optics=optics, **BARE, **how)
    assert reaches(drive, 4.8)
    return drive


@pytest.mark.parametrize('size', [0.07, 0.14])
def test_a_bare_car_learns_the_size_of_the_tracks_signs(size):
    sizes = after_a_bend(size).policy.landmarks.optics.sizes
    assert sizes['sign'][0] == pytest.approx(size, rel=0.15)
    assert sizes['light'] == Optics().sizes['light']


def test_a_straight_road_leaves_the_lens_unknown_and_so_teaches_no_size():
    drive = race('stop 4 -0.25', optics=lenses.Optics(lenses.focal_length(70), 0.1), **BARE)
    assert reaches(drive, 4)
    assert drive.policy.landmarks.optics.sizes == Optics().sizes


def test_a_throttle_that_is_not_in_metres_a_second_teaches_no_size():
    drive = after_a_bend(0.1, command_scale=3, speed=0.15)
    assert drive.policy.landmarks.optics.sizes == Optics().sizes


@pytest.mark.parametrize(('first', 'second'), [(0.07, 0.14), (0.14, 0.07)])
def test_the_car_still_halts_for_a_sign_of_another_size(first, second):
    drive = after_a_bend(first)
    drive.perceive.optics = lenses.Optics(drive.perceive.optics.focal, second)
    drive.halts.clear()
    assert 0.1 < 8 - stands(drive).along < 0.8
