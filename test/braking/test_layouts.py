"""Bends, crossings and obstacles. Lanes are 37 cm wide, and posts stand 25 cm to the right."""

import json
import math
from dataclasses import replace
from random import Random

import pytest

from abc_perception.benchmarks.approaches import layouts
from abc_perception.benchmarks.approaches.detector import levels_of
from abc_perception.braking import odometry, stop_line
from abc_perception.braking.memory import recall, remember
from abc_perception.braking.policy import BrakePolicy, State
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.car import Car
from abc_perception.sim.course import FIGURE, Post
from abc_perception.sim.optics import Optics, focal_length
from abc_perception.sim.road import Road
from synthetic import BARE, BOTH_SETUPS, race, reaches, record, speeds, stands, wait

PI_CAMERA, WIDE = Optics(focal_length(62)), Optics(focal_length(110), 0.12)
RIGHT_BEND, BEND_END = '2 0.7 -90', 3.1


def stops(drive):
    return [halt for halt in drive.halts if halt.seconds > 0.5]


def respawn(drive):
    memory = json.loads(json.dumps(remember(drive.policy)))
    drive.policy = BrakePolicy(drive.policy.settings)
    recall(memory, drive.policy)


@BOTH_SETUPS
@pytest.mark.parametrize('label', ['stop', 'no_entry', 'red_light'])
def test_a_sign_just_after_a_right_bend_is_obeyed(label, setup):
    sign = f'{label} {BEND_END + 0.3} -0.25'
    drive = race(sign, curves=RIGHT_BEND, optics=PI_CAMERA, speed=0.8, **setup)
    halt = stands(drive)
    wait(drive, 3)
    assert BEND_END - 0.5 < halt.along < BEND_END + 0.2
    assert halt.seconds >= 3


@BOTH_SETUPS
def test_a_limit_just_after_a_right_bend_is_kept(setup):
    sign = f'speed_limit_20 {BEND_END + 0.3} -0.25'
    drive = race(sign, curves=RIGHT_BEND, optics=PI_CAMERA, speed=0.8, **setup)
    assert speeds(drive, 5)(BEND_END + 0.35, 5) == pytest.approx((0.4, 0.4), abs=0.02)


def test_a_sign_that_was_only_seen_from_afar_is_remembered_until_the_car_is_there():
    drive = race(
        'stop 6.5 -0.25', optics=Optics(focal_length(30), 0.12), read=lambda _, t: t < 2 and 'stop'
    )
    assert 5.5 < stands(drive).along < 6.5


@BOTH_SETUPS
@pytest.mark.parametrize('degrees', [-90, 90])
@pytest.mark.parametrize('place', [2.6, BEND_END + 0.3, BEND_END + 1])
def test_a_light_in_or_after_a_bend_neither_parks_the_car_nor_is_run(place, degrees, setup):
    light = Post('traffic_light', place, -0.25, starts_within=1.6 if degrees > 0 else math.inf)
    drive = race(light, curves=f'2 0.7 {degrees}', optics=PI_CAMERA, speed=0.7, **setup)
    assert reaches(drive, place, 25)
    assert drive.world.posts[0].label == 'green_light'
    assert len(stops(drive)) == 1


@pytest.mark.parametrize('blind_wait_s', [4, 0])
def test_a_light_that_cannot_be_seen_from_the_halt_is_a_named_and_timed_wait(blind_wait_s):
    light = Post('traffic_light', 3, -0.4, starts_within=1.15)
    drive = race(light, optics=PI_CAMERA, speed=1.3, settings={'blind_wait_s': blind_wait_s})
    stands(drive)
    wait(drive, 1)
    assert drive.policy.decision.reason == 'red_light out of view'
    assert "can't be seen from here" in drive.policy.warnings()[0]
    assert drive.until(lambda: drive.world.car.speed, 15) == bool(blind_wait_s)
    if blind_wait_s:
        assert 4 <= drive.halts[0].seconds < 4.5
        assert speeds(drive, 3)(0, 3)[1] <= 0.16


@BOTH_SETUPS
def test_a_narrow_lens_halts_where_it_sees_the_light(setup):
    drive = race('traffic_light 5 -0.25', optics=Optics(focal_length(27)), **setup)
    assert reaches(drive, 5)
    assert [halt.along > 2.7 and halt.seconds < 8.5 for halt in drive.halts] == [True]


@BOTH_SETUPS
@pytest.mark.parametrize('turn', [-1, 1])
@pytest.mark.parametrize(
    'name', ['far_side_crossing', 'two_lights', 'side_road', 'closed_ahead', 'roundabout']
)
def test_other_roads_signs_and_lights_do_not_halt_the_car(name, turn, setup):
    pieces = (getattr(layouts, name)(layouts.Site(Random(n), 2.5, turn, 1)) for n in range(9))
    piece = next(piece for piece in pieces if not piece.own)
    drive = race(*piece.posts, optics=Optics(focal_length(90), 0.1), speed=0.7, **setup)
    drive.world.road = Road(piece.curves)
    assert reaches(drive, piece.end + 0.5, 20)
    assert not drive.halts


@BOTH_SETUPS
@pytest.mark.parametrize(('own', 'other'), [('red', 'green'), ('green', 'red')])
def test_only_the_nearest_light_governs(own, other, setup):
    drive = race(f'{own}_light 2.5 -0.2', f'{other}_light 2.5 -0.45', optics=WIDE, **setup)
    assert reaches(drive, 2.5, 10) == (own == 'green')


@pytest.mark.parametrize(
    ('label', 'fault'),
    [
        ('red_light', {'flicker_share': 0.5}),
        ('red_light', {'hidden_s': 20}),
        ('no_entry', {'hidden_s': 20}),
        ('no_entry', {'gyro_bias': 0.05}),
    ],
)
def test_what_proved_real_holds_the_car_until_it_is_released(label, fault):
    drive = race(f'{label} 2.5 -0.25', optics=WIDE, **fault)
    halt = stands(drive)
    wait(drive, 15)
    assert ('dark or hidden' in ''.join(drive.policy.warnings())) == ('hidden_s' in fault)
    wait(drive, 25)
    assert drive.world.along == halt.along
    assert drive.policy.release() == 1
    assert reaches(drive, 2.6, 3)


@BOTH_SETUPS
def test_a_respawned_guard_stays_at_a_closed_road_that_is_out_of_view(setup):
    drive = race('no_entry 3 -0.4', optics=PI_CAMERA, **setup)
    halt = stands(drive)
    wait(drive, 1)
    assert not drive.perceive(drive.world, drive.now)[0].signs
    respawn(drive)
    wait(drive, 12)
    assert (drive.world.along, drive.policy.decision.reason) == (halt.along, 'no_entry')


def test_a_respawned_guard_keeps_the_limit_and_does_not_stop_again():
    drive = race('speed_limit_30 1.5 -0.25', 'stop 3 -0.4', optics=PI_CAMERA)
    assert reaches(drive, 2.75)
    respawn(drive)
    assert speeds(drive, 4.5)(4, 4.5) == pytest.approx((0.6, 0.6), abs=0.02)
    assert len(stops(drive)) == 1


@pytest.mark.parametrize('by_itself', [False, True], ids=['on request', 'as the clock goes back'])
def test_a_reset_forgets_holds_and_limits(by_itself):
    drive = race('speed_limit_30 1.5 -0.25', 'no_entry 3 -0.4', optics=PI_CAMERA)
    stands(drive)
    if not by_itself:
        drive.policy.reset()
    assert drive.policy.step(drive.now, 0.0 if by_itself else None).state == State.CLEAR
    assert remember(drive.policy) is None


@pytest.mark.parametrize(
    ('fault', 'warning'),
    [
        ({'odometry_scale': 100}, odometry.WRONG_UNIT),
        ({'odometry_scale': -1}, odometry.WRONG_SIGN),
        ({'odometry_scale': 0}, odometry.STUCK),
        ({'odometry_sticks_at_s': 1.5}, odometry.STUCK),
        ({'spike_share': 0.02}, odometry.SPIKES),
        ({'wild_line_share': 0.15}, stop_line.WILD),
    ],
    ids=['cm/s', 'negated', 'zero', 'stuck', 'spikes', 'wild line'],
)
def test_a_faulty_sensor_gives_one_right_stop_and_is_named(fault, warning):
    drive = race('stop 4 -0.25', 'stop_line 4 0', **fault)
    told = record(drive, 4.2, drive.policy.warnings)
    assert [3.5 < halt.along < 3.8 and 3 <= halt.seconds < 4 for halt in drive.halts] == [True]
    assert {text for texts in told for text in texts} == {warning}


def test_unsigned_odometry_does_not_carry_a_reversing_car_past_a_closed_road():
    drive = race('no_entry 2 -0.4', optics=PI_CAMERA)
    measure = drive.policy.odometry
    drive.policy.odometry = lambda speed, turn_rate: measure(abs(speed), turn_rate)
    stands(drive)
    drive.planner = lambda: (-0.3, 0)
    assert drive.until(lambda: drive.world.along < 1.3, 5)
    assert odometry.WRONG_SIGN in drive.policy.warnings()
    drive.planner = drive.follow_lane
    assert not reaches(drive, 1.9, 10)
    assert drive.world.along > 1.4


@pytest.mark.parametrize('scale', [0.4, 3])
def test_with_odometry_limits_and_creeping_are_in_real_metres_a_second(scale):
    signs = 'speed_limit_30 7 -0.25', 'yield 9 -0.25'
    between = speeds(race(*signs, command_scale=scale, speed=1 / scale), 9)
    assert between(7, 8) == pytest.approx((0.6, 0.6), abs=0.05)
    assert between(8.8, 9) == pytest.approx((0.15, 0.15), abs=0.02)


def test_a_slow_simulator_gets_one_stop_of_three_simulated_seconds():
    drive = race('stop 3 -0.25')
    policy = drive.policy
    step, observe, command = policy.step, policy.observe, policy.command
    policy.step = lambda now: step(now / 0.3, now)
    policy.observe = lambda result, now, **more: observe(result, now=now / 0.3, **more)
    policy.command = lambda forward, turn_rate, now: command(forward, turn_rate, now / 0.3)
    assert reaches(drive, 3.2)
    assert [2.6 < halt.along < 2.75 and 3 <= halt.seconds < 3.5 for halt in drive.halts] == [True]


@pytest.mark.parametrize('is_angle', [True, False])
def test_odometry_shows_whether_the_turn_rate_is_a_steering_angle(is_angle):
    drive = race(speed=0.8)
    drive.planner = lambda: (0.8, 0.2)
    if is_angle:
        car = drive.world.car
        car.turn_rate_for = lambda _, angle: car.speed * math.tan(angle) / 0.26
    wait(drive, 3)
    assert drive.policy.warnings() == [odometry.STEERING] * is_angle


@pytest.mark.parametrize('offset', [-0.5, 0.4])
def test_the_line_may_lie_before_or_behind_its_sign_but_a_closed_road_has_none(offset):
    drive = race('stop 3 -0.25', 'no_entry 6 -0.25', settings={'line_offset_m': offset})
    assert not reaches(drive, 6, 15)
    places = [halt.along + 0.325 for halt in drive.halts]
    assert places == pytest.approx([3 + offset, 6], abs=0.075)


@pytest.mark.parametrize('is_known', [True, False], ids=['by traits', 'by group'])
def test_a_taught_green_lamp_frees_the_car_whatever_it_is_called(is_known):
    group = 'lamps' if is_known else 'go_light'
    drive = race('traffic_light 2.5 -0.25')
    classes = {'urgent': {'stop_light': {'red_light': 0}}, 'routine': {group: {'green_lamp': 1}}}
    spec = {'urgent': ['urgent'], 'classes': classes, 'traits': {group: {'kind': 'light'}}}
    drive.policy.describe_model(Hierarchy.from_spec(spec) if is_known else None, 0.08)
    detector, names = drive.perceive, {'go_light': group, 'green_light': 'green_lamp'}

    def renamed(result):
        signs = [replace(sign, label=names.get(sign.label, sign.label)) for sign in result.signs]
        return replace(result, signs=tuple(signs))

    drive.perceive = lambda world, time: list(map(renamed, detector(world, time)))
    assert reaches(drive, 2.6)
    assert [8 <= halt.seconds < 8.5 for halt in drive.halts] == [True]


def test_a_second_stop_sign_at_the_line_that_is_found_late_shares_the_stop():
    def read(post, _time):
        return (post.y < 0 or (drive.halts and drive.halts[0].seconds > 2)) and 'stop'

    drive = race('stop 2.5 -0.2', 'stop 2.5 0.2', optics=WIDE, read=read, **BARE)
    assert reaches(drive, 2.8)
    assert [halt.seconds < 4 for halt in stops(drive)] == [True]


@BOTH_SETUPS
@pytest.mark.parametrize('start', [0.45, 0.1, -0.1, -0.45])
def test_the_car_waits_for_a_figure_in_its_path_and_goes_once_it_has_left(start, setup):
    figure = Post(FIGURE, 3, start, walks_to=math.copysign(0.1, start), starts_within=2.8)
    drive = race(figure, settings={'sign_side': 'right'}, **setup)
    assert reaches(drive, 3)
    assert abs(drive.world.posts[0].y) > 0.2
    assert [2.2 < halt.along < 2.8 and 8 < halt.seconds < 11 for halt in drive.halts] == [True]


@BOTH_SETUPS
@pytest.mark.parametrize('y', [0.35, -0.35])
def test_a_figure_on_the_pavement_does_not_halt_the_car(y, setup):
    drive = race(Post(FIGURE, 3, y), **setup)
    assert reaches(drive, 3.2, 10)
    assert not drive.halts


def test_an_obstacle_that_is_lifted_out_frees_the_car():
    drive = race(Post(FIGURE, 2, 0.01), read=lambda _, time: time < 9 and FIGURE)
    assert not reaches(drive, 1.9, 9.5)
    assert reaches(drive, 2, 4)


def test_an_obstacle_that_came_back_after_it_seemed_gone_is_waited_for_longer():
    drive = race(Post(FIGURE, 3, 0.01), hidden_s=5)
    stands(drive)
    assert not reaches(drive, 2.9, 7.5)
    assert len(stops(drive)) == 2


def test_even_an_obstacle_that_was_once_long_gone_frees_the_car_in_the_end():
    def read(_post, time):
        return (time < 6 or 30 < time < 31) and FIGURE

    drive = race(Post(FIGURE, 2, 0.01), read=read)
    stands(drive)
    drive.planner = lambda: (0, 0)
    wait(drive, 32 - drive.now)
    drive.planner = drive.follow_lane
    assert not reaches(drive, 1.9, 8)
    assert reaches(drive, 2, 4)


def test_hold_works_on_any_label():
    drive = race(
        'pedestrians 2 0.05', 'pedestrians 1 -0.4', settings={'actions': {'danger': 'hold'}}
    )
    assert not reaches(drive, 1.9, 15)
    assert drive.world.along > 1.2


def test_a_far_sign_at_the_frames_edge_is_not_taken_for_a_near_one_out_of_view():
    drive = race('stop 2 -0.4', optics=PI_CAMERA)
    stands(drive)
    track_id = drive.policy.decision.track_id
    drive.perceive = lambda *_: levels_of([('no_entry', (626, 200, 640, 214), 99, math.nan)])
    wait(drive, 1)
    assert (drive.policy.decision.reason, drive.policy.decision.track_id) == ('stop', track_id)


def test_a_cross_light_that_is_only_found_from_close_by_gives_way_to_the_one_that_faces_the_car():
    def read(post, _time):
        return (post.label == 'green_light' or drive.world.along > 2.55) and post.label

    drive = race(
        'red_light 3 -0.25 -90', 'green_light 3.87 -0.25', optics=WIDE, read=read, speed=0.5
    )
    assert reaches(drive, 4, 12)
    assert not stops(drive)


def test_the_car_slows_for_a_sign_that_a_bend_may_bring_but_not_for_one_that_none_can():
    may = speeds(race('stop 3 -0.45 -65', optics=WIDE), 3.5)(1.5, 3.5)
    cannot = speeds(race('stop 3 -0.3 70', optics=WIDE), 3.5)(1.5, 3.5)
    assert (may[0], cannot[0]) == (pytest.approx(0.6, abs=0.25), pytest.approx(1, abs=0.02))


def test_a_sign_straight_ahead_is_on_neither_side():
    assert stands(race('no_entry 2 0.04', settings={'sign_side': 'right'})).along < 1.8


def test_max_sign_offset_m_narrows_the_road():
    drive = race('stop 2.5 -0.5', optics=WIDE, settings={'max_sign_offset_m': 0.35})
    assert reaches(drive, 2.6)
    assert not drive.halts


def test_a_stop_that_has_begun_is_completed_whoever_the_sign_turns_out_to_be_for():
    drive = race('stop 2 -0.25', optics=WIDE)
    stands(drive)
    drive.policy.settings = replace(drive.policy.settings, sign_side='left')
    assert reaches(drive, 2)
    assert drive.halts[0].seconds >= 3


def test_a_stop_sign_that_turns_out_to_be_a_closed_road_holds_the_car_after_all():
    drive = race('stop 2 -0.15', optics=WIDE, read=lambda _, t: 'stop' if t < 6.5 else 'no_entry')
    drive.planner = lambda: (0 if 3 < drive.now < 9 else 1, 0)
    assert not reaches(drive, 1.9, 12)


def test_a_closed_road_that_was_dismissed_holds_the_car_once_it_proves_real():
    def read(_post, time):
        return (time > 9 or round(time * 30) % 7 == 0) and 'no_entry'

    drive = race('no_entry 1.4 -0.15', optics=WIDE, read=read)
    drive.planner = lambda: (0 if 3 < drive.now < 11 else 1, 0)
    assert drive.until(lambda: drive.halts and drive.policy.decision.state == State.CLEAR, 9)
    assert not reaches(drive, 1.3, 6)


def test_a_closed_road_just_past_a_stop_sign_is_not_served_by_that_stop():
    assert not reaches(race('stop 2 -0.2', 'no_entry 2.3 -0.2', optics=WIDE), 2.3, 10)


def test_a_car_that_runs_a_late_yellow_still_brakes_for_red():
    def read(_post, _time):
        along = drive.world.along
        return 'green_light' if along < 3 else 'yellow_light' if along < 3.35 else 'red_light'

    drive = race('green_light 4 -0.1', optics=WIDE, read=read, speed=1.5)
    assert drive.until(lambda: drive.policy.decision.reason == 'red_light', 5)
    assert drive.until(lambda: not drive.world.car.speed, 3)


def test_a_car_that_creeps_on_blindly_halts_again_if_it_sees_red():
    light = Post('traffic_light', 3, -0.4, starts_within=1.15)
    drive = race(light, optics=PI_CAMERA, speed=1.3, settings={'blind_wait_s': 1})
    stands(drive)
    assert drive.until(lambda: drive.world.car.speed, 5)
    drive.policy.landmarks.all[0].belief.see(0.1, 0.1)
    assert drive.policy.step(drive.now).state == State.STOPPED


def test_creeping_lasts_its_time_even_once_the_car_is_past():
    drive = race('yield 2 -0.15', optics=WIDE, settings={'creep_speed': 0.5, 'creep_time_s': 3})
    assert speeds(drive, 3.2)(2, 3.1)[1] <= 0.51


def test_a_light_at_the_next_junction_does_not_overrule_this_one():
    assert not reaches(
        race('red_light 2 -0.4', 'green_light 4 -0.1', optics=Optics(sign_size=0.12)), 2, 6
    )


def test_a_nearer_sign_does_not_overrule_a_light():
    drive = race('red_light 2 -0.4', 'speed_limit_50 2 -0.15', optics=WIDE)
    assert not reaches(drive, 2, 6)


def test_another_roads_limit_is_not_taken_up():
    drive = race('speed_limit_20 2 0.4', optics=WIDE, settings={'sign_side': 'right'})
    assert speeds(drive, 4)(2.2, 4)[0] > 0.7


def test_the_car_speeds_up_only_past_the_end_of_a_limit():
    between = speeds(race('speed_limit_20 1.5 -0.2', 'end_zone 3 -0.2', optics=WIDE), 3.8)
    assert (between(2, 3.1)[1], between(3.7, 3.8)[0] > 0.8) == (pytest.approx(0.4, abs=0.02), True)


def test_a_release_with_no_hold_does_not_open_the_sign_ahead():
    drive = race('no_entry 3 -0.25')
    wait(drive, 1.5)
    assert drive.policy.release() == 0
    assert not reaches(drive, 2.9, 6)


def test_a_sign_that_the_car_has_backed_up_before_counts_again():
    drive = race('no_entry 1 -0.15', optics=WIDE, speed=1.5, car=Car(speed=1.5, deceleration=1.0))
    assert stands(drive).along > 1
    drive.planner = lambda: (-0.3, 0)
    assert drive.until(lambda: drive.world.along < 0.5, 9)
    drive.planner = lambda: (0, 1)
    assert drive.until(lambda: drive.policy.decision.state == State.CLEAR, 3)


def test_a_bare_car_does_not_halt_far_too_early_for_a_sign_that_it_has_lost():
    drive = race(
        'stop 4 -0.25', optics=PI_CAMERA, read=lambda *_: drive.world.along < 2 and 'stop', **BARE
    )
    assert 3.05 < stands(drive).along < 4


def test_a_limit_that_was_passed_is_not_taken_up_again():
    drive = race('speed_limit_20 1.5 -0.2', 'end_zone 1.9 -0.2', optics=WIDE)
    assert reaches(drive, 2.2)
    drive.policy.landmarks.forget(drive.policy.landmarks.all[1])
    assert drive.policy.step(drive.now).state == State.CLEAR


def test_a_respawned_guard_keeps_a_limit_whose_sign_is_long_gone():
    drive = race('speed_limit_30 1.5 -0.25')
    assert reaches(drive, 4)
    respawn(drive)
    assert speeds(drive, 6)(5, 6) == pytest.approx((0.6, 0.6), abs=0.02)


def test_a_wide_box_on_another_light_does_not_overrule_a_red_that_faces_the_car():
    drive = race('red_light 2.5 -0.25', 'green_light 2.5 0.4', optics=WIDE)
    detector = drive.perceive

    def widened(sign):
        x1, y1, x2, y2 = sign.box
        return replace(sign, box=(x1 - sign.width, y1, x2, y2)) if x2 < 320 else sign

    drive.perceive = lambda *now: [
        replace(level, signs=tuple(map(widened, level.signs))) for level in detector(*now)
    ]
    assert not reaches(drive, 2.4, 8)


def test_boxes_that_linger_at_the_edge_do_not_push_a_sign_that_has_left_the_view_away():
    drive = race('no_entry 3 -0.36', optics=Optics(focal_length(44), 0.11), speed=1.5)
    detector, lingering = drive.perceive, levels_of([('no_entry', (590, 150, 640, 245), 1, 0.8)])
    drive.perceive = lambda world, time: lingering if world.along > 2.2 else detector(world, time)
    assert 2.55 < stands(drive).along < 2.75


def test_a_false_box_does_not_take_over_a_closed_road_that_has_left_the_view():
    drive = race('no_entry 3 -0.36', optics=Optics(focal_length(44), 0.11), speed=1.5)
    detector, false = drive.perceive, levels_of([('red_light', (560, 177, 602, 270), 19, 0.9)])
    drive.perceive = lambda world, time: (
        false if 2.52 < world.along < 2.58 else detector(world, time)
    )
    assert not reaches(drive, 2.76, 15)
