import pytest

from abc_perception.errors import InputError
from abc_perception.evaluation.inputs import Input
from abc_perception.vision.boxes import has_centre_in
from abc_training.finetuning.false_brakes import false_signs
from drawn import HIERARCHY, LIMIT_30, STOP, frame_with, write_bag


@pytest.fixture(scope='module')
def lap(tmp_path_factory):
    """Two seconds with a limit on the left. After the first, a stop sign nears on the right."""
    limit = LIMIT_30, 100, 120, 40
    frames = [frame_with(limit)] * 30
    frames += [frame_with(limit, (STOP, 400 + 2 * n, 120 - n, 50 + 4 * n)) for n in range(30)]
    return write_bag(tmp_path_factory.mktemp('lap') / 'bag', frames)


@pytest.mark.parametrize(
    ('which', 'frames'),
    [('1', range(30, 60)), ('0.5-1.25', range(30, 38)), (' 0,5 s \u2013 1,25 s', range(30, 38))],
)
def test_only_the_sign_that_braked_is_blamed(lap, pipeline, which, frames):
    blamed = false_signs(Input(lap, HIERARCHY), which, pipeline)
    assert list(blamed) == list(frames)
    assert all(has_centre_in(box, (400, 60, 640, 260)) for (box,) in blamed.values())


@pytest.mark.parametrize(
    ('which', 'cause'),
    [('2', r'no stop 2. Its stops: 1 at 1.\d s'), ('7-9', 'lasts 2.0 s'), ('1.5', 'neither')],
)
def test_a_stop_that_is_not_there_is_named(lap, pipeline, which, cause):
    with pytest.raises(InputError, match=cause):
        false_signs(Input(lap, HIERARCHY), which, pipeline)
