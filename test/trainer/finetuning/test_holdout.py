import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from abc_training.finetuning.holdout import split


@given(st.lists(st.sets(st.integers(0, 3)), max_size=120), st.integers(0, 119))
def test_held_out_pictures_have_no_neighbour_or_copy_in_training(classes, copied):
    pictures = np.random.default_rng(0).integers(0, 256, (len(classes), 24, 32, 3), np.uint8)
    pictures[::-7] = pictures[copied % len(classes)] if classes else 0
    training, held = split(list(pictures), classes)
    assert all(
        abs(i - j) > 1 and (pictures[i] != pictures[j]).any() for i in training for j in held
    )
    assert set().union(*(classes[i] for i in training)) == set().union(*classes)


def test_a_fifth_of_a_recording_is_held_out():
    pictures = np.random.default_rng(0).integers(0, 256, (200, 24, 32, 3), np.uint8)
    assert list(map(len, split(list(pictures), [{1}] * 200))) == [140, 40]


@given(st.permutations([60, 3, 25, 4, 9, 150, 5]))
def test_every_class_of_a_lap_has_pictures_on_both_sides(lengths):
    classes = [{class_id} for class_id, length in enumerate(lengths) for _ in range(length)]
    pictures = np.random.default_rng(0).integers(0, 256, (len(classes), 24, 32, 3), np.uint8)
    for side in split(list(pictures), classes):
        assert set().union(*(classes[i] for i in side)) == set(range(len(lengths)))


def test_a_sign_that_is_too_far_in_most_frames_keeps_most_of_its_near_ones():
    classes = [{1} if 20 <= number < 30 else set() for number in range(100)]
    pictures = np.random.default_rng(0).integers(0, 256, (100, 24, 32, 3), np.uint8)
    training, held = ([i for i in side if classes[i]] for side in split(list(pictures), classes))
    assert len(training) >= 6
    assert held
