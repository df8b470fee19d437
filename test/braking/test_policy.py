import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abc_perception.braking.policy import BrakePolicy, Decision, State
from abc_perception.braking.settings import BrakeSettings
from abc_perception.errors import InputError
from abc_perception.results import LevelResult, Sign, Status, blind
from drawn import LIMIT_30, NO_ENTRY, PRIORITY, STOP, YIELD, levels_for

EMPTY = levels_for()
CREEP = BrakeSettings().creep_speed


class Drive:
    """Feeds a policy at 30 Hz, and keeps the speed limit after every single message."""

    def __init__(self, **changes):
        self.policy, self.now, self.frame = BrakePolicy(BrakeSettings(**changes)), 0.0, 0
        self.command = (1, 0)
        self.see(EMPTY)

    def see(self, levels, frames=1, **details):
        speeds = []
        for _ in range(frames):
            self.now, self.frame = self.now + 1 / 30, self.frame + 1
            self.policy.command(*self.command, self.now)
            for result in levels:
                self.policy.observe(result, frame=self.frame, now=self.now, **details)
                speeds.append(self.decision.max_speed)
        return speeds

    @property
    def decision(self):
        return self.policy.decide(self.now)


def relabelled(result, label, urgent):
    return replace(result, signs=(replace(result.signs[0], label=label, urgent=urgent),))


def test_an_urgent_level_1_brakes_at_once():
    drive = Drive()
    assert drive.see(levels_for(STOP)[:1]) == [0]
    assert (drive.decision.state, drive.decision.reason, drive.decision.track_id) == (
        State.STOPPED,
        'urgent',
        1,
    )


@pytest.mark.parametrize(
    ('width', 'distance', 'speed'),
    [(20, math.nan, math.inf), (20, 2, math.inf), (20, 0.9, 0), (33, 2, 0)],
)
def test_either_range_or_width_brings_a_sign_into_play(width, distance, speed):
    assert Drive().see(levels_for(STOP, width=width, distance=distance))[0] == speed


def test_a_stop_is_made_once_and_the_next_sign_stops_again():
    drive = Drive()
    assert set(drive.see(levels_for(STOP), 88)) == {0}
    drive.see(levels_for(STOP), 4)
    assert set(drive.see(levels_for(STOP, width=90), 200)) == {math.inf}
    assert drive.see(levels_for(STOP, track=2))[0] == 0


@pytest.mark.parametrize('depth', [1, 2, 3])
def test_a_confirmed_stop_holds_out_of_view_until_it_is_complete(depth):
    drive = Drive()
    drive.see(levels_for(STOP)[:depth], 3)
    assert set(drive.see(EMPTY, 85)) == {0}
    assert drive.see(EMPTY, 5)[-1] == math.inf


def test_a_confirmed_stop_is_not_overturned_by_later_frames():
    drive = Drive()
    drive.see(levels_for(STOP), 4)
    assert set(drive.see(levels_for(YIELD), 20) + drive.see(levels_for(PRIORITY), 20)) == {0}


def test_one_false_frame_releases_within_a_few_and_one_missed_frame_does_not():
    drive = Drive()
    drive.see(levels_for(STOP))
    assert drive.see(EMPTY[:1], 3) == [0, 0, math.inf]


def test_yield_creeps_without_stuttering_and_then_clears():
    drive = Drive()
    assert drive.see(levels_for(YIELD)) == [0, 0, CREEP]
    assert set(drive.see(levels_for(YIELD), 30) + drive.see(EMPTY, 25)) == {CREEP}
    assert drive.see(EMPTY, 10)[-1] == math.inf


def test_a_closed_road_holds_but_lets_the_car_turn_away():
    drive = Drive()
    assert set(drive.see(levels_for(NO_ENTRY), 300) + drive.see(EMPTY, 60)) == {0}
    assert [drive.decision.scale_factors(speed) for speed in (1, -1)] == [(0, 1), (1, 1)]
    drive.command = (0, 1)
    assert drive.see(EMPTY)[-1] == math.inf


def test_an_overturned_sign_releases_until_a_level_calls_it_urgent_again():
    first, second, _ = levels_for(STOP)
    drive = Drive()
    assert drive.see([first, relabelled(second, 'danger', False)], 2) == [0, *[math.inf] * 3]
    assert drive.see(levels_for(STOP))[-1] == 0


def test_a_sign_that_was_routine_brakes_as_soon_as_it_is_urgent():
    drive = Drive()
    drive.see(levels_for(PRIORITY), 20)
    assert drive.see(levels_for(STOP)[:1]) == [0]


@pytest.mark.parametrize('label', ['unknown', 'level_crossing'])
def test_an_urgent_sign_that_is_not_in_the_table_is_a_stop_sign(label):
    first, second, third = levels_for(STOP)
    speeds = Drive().see([first, second, relabelled(third, label, True)], 95)
    assert (set(speeds[:260]), speeds[-1]) == ({0}, math.inf)


def test_the_table_is_configuration():
    assert Drive(actions={'yield': 'stop'}).see(levels_for(YIELD))[-1] == 0
    with pytest.raises(InputError, match=r'actions\.stop'):
        BrakeSettings(actions={'stop': 'halt'})


def test_a_speed_limit_needs_confirming_and_lasts_until_it_is_lifted():
    drive = Drive(speed_scale=0.01)
    assert drive.see(levels_for(LIMIT_30))[-1] == math.inf
    drive.see(levels_for(LIMIT_30), 2)
    assert drive.see(EMPTY, 200)[-1] == pytest.approx(0.3)
    assert drive.decision.scale_factors(0.6) == pytest.approx((0.5, 0.5))
    assert drive.see(levels_for(32, track=2), 3)[-1] == math.inf


def test_two_limits_in_view_do_not_take_turns():
    drive = Drive()
    drive.see(levels_for(LIMIT_30), 3)
    drive.see(levels_for(LIMIT_30, 2), 3)
    swapped = [replace(level, signs=level.signs[::-1]) for level in levels_for(LIMIT_30, 2)]
    assert set(drive.see(swapped, 3)) == {1.0}


def test_release_frees_a_hold_but_not_a_fault():
    drive = Drive()
    drive.see(levels_for(NO_ENTRY), 5)
    assert drive.policy.release(drive.now) == 1
    assert drive.see(levels_for(NO_ENTRY), 5)[-1] == math.inf
    drive.see(blind(Status.BAD_FRAME, 3))
    assert drive.policy.release(drive.now) == 0
    assert drive.decision.reason == 'bad frame'


def test_a_restarted_node_cannot_reuse_a_served_track():
    drive = Drive()
    assert drive.see(levels_for(STOP), 100)[-1] == math.inf
    drive.frame = 0
    assert drive.see(levels_for(STOP))[0] == 0


def test_every_fault_stops_all_motion():
    assert BrakePolicy(BrakeSettings()).decide(0).reason == 'no perception'
    crop = LevelResult(1, 3, (Sign('routine', 1, 1, False, (0, 0, 32, 32)),), (32, 32))
    for reason, levels, details in [
        ('no camera', blind(Status.NO_CAMERA, 3), {}),
        ('old frames', EMPTY, {'age': 2}),
        ('frozen camera', EMPTY, {'stamp': 7}),
        ('stale perception', EMPTY[1:], {}),
        ('perception runs on crops', [crop], {}),
    ]:
        drive = Drive()
        drive.see(levels, 11, **details)
        assert (drive.decision.reason, drive.decision.scale_factors(-1)) == (reason, (0, 0))
        assert drive.see(EMPTY)[-1] == math.inf
    drive.policy.observe(EMPTY[0], frame=99, now=drive.now + 1)
    assert drive.policy.decide(drive.now + 1) == Decision(0, 'stale command', 0, False, True)


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 0.01, 0.03, 0.2, 0.4]),
            st.integers(0, 5),
            st.integers(0, 2),
            st.sampled_from([(), (STOP,), (YIELD,), (NO_ENTRY, LIMIT_30), (PRIORITY,)]),
            st.integers(1, 4),
        ),
        max_size=30,
    )
)
def test_under_any_order_loss_or_delay_it_never_drives_on_stale_or_unresolved_input(messages):
    policy, now, heard, known = BrakePolicy(BrakeSettings()), 0, -math.inf, set()
    for delay, frame, level, class_ids, track in messages:
        now += delay
        result = levels_for(*class_ids, track=track)[level]
        policy.command(1, 0, now)
        policy.observe(result, frame=frame, now=now)
        heard = now if level == 0 else heard
        is_new_and_urgent = level == 0 and result.urgent and track not in known
        known.update(sign.track_id for sign in result.signs)
        if now - heard > 0.3 or is_new_and_urgent:
            assert policy.decide(now).scale_factors(1)[0] == 0


DELAYS = st.none() | st.floats(0, 0.02) | st.floats(0, 0.7)


@given(st.integers(0, 12), st.lists(st.tuples(DELAYS, DELAYS, DELAYS), min_size=20, max_size=60))
def test_however_a_stop_signs_messages_travel_the_car_moves_only_before_it_is_known(first, delays):
    """From frame `first` on there is a stop sign. A delay of None loses that message."""
    deliveries = [
        (frame / 30 + delay, frame, level, delay)
        for frame, row in enumerate(delays)
        for level, delay in enumerate(row)
        if delay is not None
    ]
    ticks = [(tick / 50, -1, -1, 0) for tick in range(145)]
    policy, heard, age, newest_is_urgent = BrakePolicy(BrakeSettings()), -math.inf, 0, False
    for now, frame, level, delay in sorted(deliveries + ticks):
        if frame >= 0:
            result = (levels_for(STOP) if frame >= first else levels_for())[level]
            policy.observe(result, frame=frame, now=now, stamp=frame + 1, age=delay)
            if level == 0:
                heard, age, newest_is_urgent = now, delay, result.urgent
        policy.command(1, 0, now)
        forward = policy.decide(now).scale_factors(1)[0]
        if now - heard > 0.3 or age > 0.5 or newest_is_urgent:
            assert forward == 0
