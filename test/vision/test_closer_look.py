from dataclasses import replace

import numpy as np
import pytest

from abc_perception.pipeline import Pipeline
from abc_perception.vision.closer_look import MAX_CLOSER_LOOKS, look_closer
from drawn import LIMIT_30, frame_with


@pytest.mark.parametrize('margin', [0, 0.1])
def test_the_closer_crops_lie_inside_the_first_and_each_counts_as_much_as_it(margin):
    columns, rows = np.meshgrid(*[np.arange(200, dtype=np.uint8)] * 2)
    seen = []

    def stage(crops):
        seen.extend(crops[:, [0, -1], [0, -1], :2].reshape(-1, 4).astype(int))
        return [np.tile([0.0, 1.0], (len(crops), 1))]

    frame, box = np.dstack([columns, rows, rows]), (50, 50, 150, 150)
    mean = look_closer(np.array([1.0, 0.0]), frame, box, [stage], size=96, margin=margin)
    assert mean.tolist() == pytest.approx([0.2, 0.8])
    assert len({tuple(corners) for corners in seen}) == 4
    assert np.abs(np.array(seen) - 100).max() < 50 + 100 * margin
    assert np.mean(seen) == pytest.approx(100, abs=1)


@pytest.mark.parametrize('crops', [False, True], ids=['frames', 'crops'])
def test_only_a_doubtful_last_level_is_changed(bundle, crops, monkeypatch):
    frame = frame_with((LIMIT_30, 100, 90, 80))
    frame = frame[82:178, 92:188] if crops else frame
    monkeypatch.setattr(
        'abc_perception.pipeline.look_closer', lambda row, *_, **__: np.eye(len(row))[2]
    )

    def last_two(closer_look):
        thresholds = replace(bundle.thresholds, closer_look=closer_look)
        pipeline = Pipeline(replace(bundle, thresholds=thresholds), crops=crops)
        return [level.main_sign.label for level in list(pipeline.process(frame))[1:]]

    assert last_two(0.5) == ['speed_limit', 'speed_limit_30']
    assert last_two(1) == ['speed_limit', 'speed_limit_50']


def test_of_many_doubtful_signs_only_the_nearest_get_one(bundle, monkeypatch):
    monkeypatch.setattr(
        'abc_perception.pipeline.look_closer', lambda row, *_, **__: np.eye(len(row))[2]
    )
    sizes = [60] * MAX_CLOSER_LOOKS + [36, 36]
    frame = frame_with(*((LIMIT_30, 560 - 75 * n, 120, size) for n, size in enumerate(sizes)))
    pipeline = Pipeline(replace(bundle, thresholds=replace(bundle.thresholds, closer_look=1)))
    signs = sorted(list(pipeline.process(frame))[-1].signs, key=lambda sign: -sign.box[0])
    assert [sign.label == 'speed_limit_50' for sign in signs] == [size == 60 for size in sizes]
