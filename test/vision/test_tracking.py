from hypothesis import given
from hypothesis import strategies as st

from abc_perception.vision.tracking import FORGET_AFTER, Tracker


def box(x, y, size):
    return x, y, x + size, y + size


def test_two_stacked_signs_keep_their_ids_as_the_car_nears():
    tracker = Tracker()
    for step in range(29):
        scale = 1 / (3.3 - step / 10)
        signs = [
            box(320 + 120 * scale, 240 - 90 * scale, 40 * scale),
            box(320 + 120 * scale, 240 - 48 * scale, 40 * scale),
        ]
        order = 1 if step % 2 == 0 else -1
        assert tracker.update(signs[::order], [False, False], step / 15) == [1, 2][::order]


def test_a_track_survives_a_gap_but_not_a_long_one_or_a_rewind():
    tracker, sign = Tracker(), [box(100, 100, 30)]
    times = [5, 5.4, 5.5 + FORGET_AFTER, 1, None, None]
    assert [tracker.update(sign, [True], time)[0] for time in times] == [1, 1, 2, 3, 4, 5]


def test_a_far_sign_does_not_inherit_a_near_ones_id():
    tracker = Tracker()
    tracker.update([box(400, 100, 90)], [True], 0)
    assert tracker.update([box(420, 130, 25)], [True], 0.03) == [2]


@given(
    st.lists(
        st.tuples(st.floats(0, 2), st.lists(st.builds(box, *[st.integers(0, 60)] * 3), max_size=5))
    )
)
def test_no_frame_has_an_id_twice(frames):
    tracker = Tracker()
    for time, boxes in frames:
        ids = tracker.update(boxes, [True] * len(boxes), time)
        assert len(set(ids) - {0}) == len(boxes)
