"""`model/` was written by `abc-train bundle` at commit 418150c, from `training/recipe.yaml`."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from abc_perception.bundle import Bundle
from abc_perception.errors import FrameError
from abc_perception.hierarchy import Hierarchy
from abc_perception.pipeline import Pipeline
from drawn import HIERARCHY, stop_frame

RELEASED = Path(__file__).parent


def test_a_format_1_bundle_gives_the_answers_that_it_gave():
    crop = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    levels = Pipeline(Bundle.load(RELEASED / 'model'), crops=True).process(crop)
    signs = [level.main_sign for level in levels]
    assert [sign.label for sign in signs] == ['routine', 'mandatory', 'turn_left']
    assert [sign.confidence for sign in signs] == pytest.approx([0.949, 0.966, 0.41], abs=0.002)


def test_it_searches_frames_and_still_refuses_grey_ones():
    pipeline = Pipeline(Bundle.load(RELEASED / 'model'))
    assert [level.level for level in pipeline.process(stop_frame(), time=0)] == [1, 2, 3]
    grey = cv2.cvtColor(cv2.cvtColor(stop_frame(), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    with pytest.raises(FrameError, match='needs colour'):
        next(pipeline.process(grey))


def test_every_released_label_has_kept_its_id_at_every_level():
    released = Hierarchy.load(RELEASED / 'training' / 'hierarchy.yaml')
    for old, new in zip(released.levels, HIERARCHY.levels, strict=True):
        assert new.labels[: len(old.labels)] == old.labels
        assert new.urgent[: len(old.urgent)] == old.urgent
        assert new.of_class[: len(old.of_class)] == old.of_class
