"""One landmark for each thing, and where it stands."""

import math
from dataclasses import replace

import pytest

from abc_perception.benchmarks.approaches.detector import levels_of
from abc_perception.braking.landmarks import Landmarks
from abc_perception.braking.meanings import Meaning
from abc_perception.braking.motion import Pose
from abc_perception.braking.place import Place
from abc_perception.braking.settings import BrakeSettings
from abc_perception.braking.view import View
from abc_perception.results import Sign
from abc_perception.sim.optics import Optics, focal_length
from synthetic import BARE, race, reaches, stands, wait


class Map:
    def __init__(self):
        self.landmarks, self._frame = Landmarks(), 0

    def see(self, *rows, frames=1, pose=None, seconds=1 / 30):
        """Rows are a label, the box's middle column, its height and a track id."""
        sightings = [
            (
                label,
                (max(x - size // 2, 0), 200 - size // 2, min(x + size // 2, 640), 200 + size // 2),
                track,
                math.nan,
            )
            for label, x, size, track in rows
        ]
        for _ in range(frames):
            self._frame += 1
            for result in levels_of(sightings):
                self.landmarks.take(result, self._frame, pose or Pose(), seconds, BrakeSettings())
        return self.landmarks.all


@pytest.mark.parametrize(('track', 'count'), [(1, 1), (2, 2)])
def test_a_box_that_jumps_is_the_same_thing_only_by_its_track_id(track, count):
    scene = Map()
    scene.see(('stop', 400, 40, 1), frames=3)
    assert len(scene.see(('stop', 520, 40, track))) == count


@pytest.mark.parametrize(
    ('first', 'later', 'count'),
    [
        ('stop', 'stop', 1),
        ('red_light', 'green_light', 1),
        ('stop', 'red_light', 2),
        ('stop', 'parking', 2),
    ],
)
def test_a_lost_thing_is_not_taken_over_by_another_kind_in_its_direction(first, later, count):
    scene = Map()
    scene.see((first, 400, 40, 1), frames=30)
    scene.see(frames=60)
    assert len(scene.see((later, 400, 40, 2))) == count


def test_a_box_that_no_level_could_name_may_be_a_lost_light():
    (light,) = Map().see(('red_light', 400, 40, 1), frames=30)
    assert light.may_be(Meaning(entry='stop', is_urgent=True))


def test_two_boxes_side_by_side_are_two_things_but_a_part_within_a_box_is_none():
    scene = Map()
    scene.see(('stop', 400, 40, 1))
    assert len(scene.see(('stop', 400, 40, 1), ('stop', 442, 40, 2))) == 2
    scene = Map()
    scene.see(('stop', 400, 80, 1))
    (only,) = scene.see(('stop', 400, 80, 1), ('no_entry', 400, 30, 2), frames=9)
    assert only.last_view.pixels == 80


def test_a_glimpse_does_not_take_a_misread_box_from_the_sign_that_it_is_tracked_as():
    scene = Map()
    scene.see(('no_entry', 400, 50, 1), frames=30)
    scene.see(('no_entry', 400, 50, 1), ('parking', 440, 94, 2))
    sign, glimpse = scene.see(('red_light', 410, 94, 1))
    assert (sign.belief.voted.label, glimpse.sighting.label) == ('no_entry', 'parking')


def test_boxes_of_another_size_move_a_landmark_only_if_they_go_on():
    scene = Map()
    scene.see(('stop', 400, 40, 1), frames=30)
    assert scene.see(('stop', 400, 90, 1), frames=5)[0].place.view.pixels == 40
    assert scene.see(('stop', 400, 90, 1), frames=15)[0].place.view.pixels == 90


@pytest.mark.parametrize(
    ('stale', 'fresh', 'count'),
    [('stop', 'stop', 1), ('red_light', 'green_light', 1), ('no_entry', 'parking', 2)],
)
def test_a_stale_copy_gives_way_to_the_landmark_that_gets_its_boxes(stale, fresh, count):
    scene = Map()
    scene.see((stale, 400, 40, 1), (fresh, 430, 40, 2), frames=30)
    assert len(scene.see((fresh, 430, 40, 2), frames=5)) == 2
    assert len(scene.see((fresh, 430, 40, 2), frames=15)) == count


def test_neither_a_part_on_a_slow_camera_nor_a_cut_off_box_moves_a_landmark():
    scene = Map()
    scene.see(('stop', 600, 70, 1))
    assert (
        scene.see(('stop', 600, 70, 1), ('stop', 600, 30, 2), seconds=0.2)[0].place.view.pixels
        == 70
    )
    assert scene.see(('stop', 600, 180, 1), frames=30)[0].place.view.pixels == 70


def test_a_sign_that_has_not_yet_grown_may_be_where_it_was_whatever_the_car_counts():
    scene = Map()
    scene.see(('stop', 400, 40, 1))
    (only,) = scene.see(('stop', 400, 40, 2), pose=Pose(0.6 + 0j, travel=0.6))
    assert only.sighting.track_id == 2


def test_a_large_false_light_gives_way_to_the_small_one_within_it():
    scene = Map()
    scene.see(('red_light', 400, 90, 1), ('green_light', 410, 30, 2), frames=3)
    (only,) = scene.see(('green_light', 410, 30, 2), frames=15)
    assert only.belief.voted.label == 'green_light'


def test_a_sliver_that_lingers_at_the_edge_does_not_push_a_sign_away():
    def view(box, travel):
        return View(Sign('stop', 0, 1, True, box), (640, 480), Pose(complex(travel)))

    place = Place(view((500, 200, 540, 240), 0), Landmarks().optics)
    place.see(edge := view((600, 180, 640, 250), 0.4))
    place.see(view((630, 180, 640, 250), 0.7))
    assert place.view is edge


def test_a_given_sign_size_sets_how_fast_a_sign_is_expected_to_grow():
    view = View(Sign('stop', 0, 1, True, (300, 200, 340, 240)), (640, 480), Pose())
    small, large = (Place(view, replace(Landmarks().optics, sign_size_m=m)) for m in (0.03, 0.3))
    assert small.mean[2] == pytest.approx(10 * large.mean[2])


def test_a_far_green_light_in_line_with_a_dark_red_one_does_not_replace_it():
    scene = Map()
    scene.see(('red_light', 400, 90, 1), ('green_light', 410, 30, 2), frames=30)
    red, _ = scene.see(('green_light', 410, 30, 2), frames=30)
    assert (red.belief.voted.label, red.place.view.pixels) == ('red_light', 90)


def test_a_landmark_that_has_grown_does_not_take_a_box_at_its_old_place_in_the_picture():
    scene = Map()
    for step in range(20):
        depth, pose = 2 - step * 0.075, Pose(complex(step * 0.075), travel=step * 0.075)
        scene.see(('stop', 320 + round(100 / depth), round(38 / depth), 1), pose=pose)
    assert len(scene.see(('stop', 494, 66, 2), pose=Pose(2.5 + 0j, travel=2.5))) == 2


def test_a_box_that_the_edge_cuts_counts_only_for_want_of_a_better():
    scene = Map()
    scene.see(('stop', 630, 30, 1), frames=5)
    (landmark,) = scene.see(('stop', 600, 50, 1))
    assert (landmark.place.mean[0], len(landmark.facing.looks)) == (pytest.approx(640 / 50), 1)
    assert scene.see(('stop', 625, 56, 1))[0].place.view.pixels == 50
    assert landmark.facing.looks[-1].shape == 0
    assert scene.see(('stop', 625, 90, 1), pose=Pose(0.3 + 0j))[0].place.view.pixels == 90


def test_a_turn_that_nobody_reports_does_not_pass_for_a_change_in_depth():
    scene = Map()
    depth = scene.see(('stop', 560, 40, 1), frames=30)[0].place.estimate.point.real
    for x in range(530, 320, -30):
        point = scene.see(('stop', x, 40, 1))[0].place.estimate.point
    assert (point.real, point.imag) == pytest.approx((depth, -0.07), abs=0.05)


def test_one_sign_in_a_bend_teaches_a_bare_car_its_lens():
    drive = race(
        'stop 2.6 -0.25', curves='1 1.2 70', optics=Optics(focal_length(110), 0.12), **BARE
    )
    stands(drive)
    assert drive.policy.landmarks.optics.focal == pytest.approx(0.35, abs=0.07)


def test_what_is_left_behind_or_of_no_concern_is_forgotten():
    drive = race('stop 2 -0.25', 'parking 3 -0.25', speed=0.5)
    assert reaches(drive, 3.5)
    assert not drive.policy.landmarks.all


def test_a_glimpse_that_was_never_confirmed_is_forgotten():
    drive = race('stop 2 -0.25', read=lambda _, time: time < 0.02 and 'stop', speed=0)
    assert drive.until(lambda: drive.policy.landmarks.all, 1)
    assert drive.until(lambda: not drive.policy.landmarks.all, 2)


@pytest.mark.parametrize(('row', 'size'), [(30, 50), (200, 12), (200, 150)])
def test_a_sign_is_not_missed_where_it_would_be_too_high_small_or_large_to_find(row, size):
    box = (320 - size // 2, row - size // 2, 320 + size // 2, row + size // 2)
    place = Place(View(Sign('stop', 0, 1, True, box), (640, 480), Pose()), Landmarks().optics)
    way = place.estimate.point.real * (-0.5 if size < 20 else 0.4)
    assert place.is_in_view(Pose(), whole=False)
    assert not place.is_in_view(Pose(complex(way)), whole=False)


def test_a_wide_sign_is_placed_at_the_distance_that_perception_gives():
    sign = Sign('one_way', 0, 1, False, (300, 200, 420, 240), distance=1.0)
    place = Place(View(sign, (640, 480), Pose()), replace(Landmarks().optics, sign_size_m=0.12))
    assert place.estimate.point.real == pytest.approx(1, abs=0.03)


def test_a_distance_for_a_light_is_not_taken_from_the_signs_size():
    drive = race('red_light 3 -0.25', optics=Optics(sign_size=0.08), speed=0)
    wait(drive, 1)
    (light,) = drive.policy.landmarks
    assert light.place.estimate.point.real == pytest.approx(3, abs=0.45)


def test_a_known_sign_size_gives_the_side_without_a_calibration():
    drive = race('stop 2 -0.3', optics=Optics(sign_size=0.2), calibrated=False, speed=0)
    drive.policy.describe_model(None, 0.2)
    wait(drive, 1)
    assert drive.policy.landmarks.all[0].claim.left == pytest.approx(-0.3, abs=0.03)


def test_an_unsure_level_leaves_the_coarser_answer_standing():
    scene = Map()
    first, second, third = levels_of([('no_entry', (400, 200, 440, 240), 1, math.nan)])
    scene.see(('no_entry', 420, 40, 1), frames=30)
    unsure = [
        replace(level, signs=(replace(level.signs[0], label='unknown'),))
        for level in (second, third)
    ]
    for frame in range(31, 55):
        for result in (first, *unsure):
            scene.landmarks.take(result, frame, Pose(), 1 / 30, BrakeSettings())
    assert scene.landmarks.all[0].belief.voted.label == 'no_entry'
