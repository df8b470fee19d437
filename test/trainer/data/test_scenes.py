import numpy as np
import pytest

from abc_perception.sim.artwork.vocabulary import LABELS
from abc_perception.vision.boxes import iou
from abc_training.data.backdrops import Backdrops, drawn_clutter
from abc_training.data.foreign_signs import foreign_sign
from abc_training.data.lookalikes import distractor
from abc_training.data.pasting import Placement
from abc_training.data.scenes import SIDE, Scene, SceneMaker
from abc_training.data.sprites import Sprite, drawn_sprite


def test_everything_can_be_drawn_in_any_style():
    rng = np.random.default_rng(0)
    sprites = [drawn_sprite(label, 0, rng) for label in LABELS * 5]
    sprites += [draw(rng) for draw in (distractor, foreign_sign) * 150]
    assert all((sprite.pixels[..., 3] > 200).any() for sprite in sprites)


@pytest.mark.parametrize('seed', range(20))
def test_a_pasted_sprites_box_is_where_it_was_painted(seed):
    rng, picture = np.random.default_rng(seed), np.full((120, 120, 3), 255, np.uint8)
    black = Sprite(0, np.full((96, 96, 4), (0, 0, 0, 255), np.uint8))
    box = Placement(picture, np.array([60, 60]), 50, rng).paint_sprite(black)
    rows, columns = np.nonzero(picture.min(axis=2) < 215)
    painted = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert iou(np.array([box]), np.array([painted]))[0, 0] > 0.88


def test_scenes_are_grey_or_empty_when_asked():
    rng = np.random.default_rng(0)
    backdrops = Backdrops(drawn_clutter(rng, 3))
    maker = SceneMaker([], backdrops, lambda rng: drawn_sprite('stop', 14, rng), grey_share=1)
    full, empty = maker.make(rng, halved=True), maker.make(rng, empty=True)
    assert full.picture.shape == (SIDE // 2, SIDE // 2, 3)
    assert not np.ptp(full.picture, axis=2).any()
    assert (14 in full.labels, 14 in empty.labels) == (True, False)


def test_a_sign_is_legible_only_if_it_is_large_for_its_blur_and_has_contrast():
    picture = np.zeros((100, 100, 3), np.uint8)
    picture[:50, ::2] = 200
    boxes = np.array([[0, 0, 30, 30], [40, 0, 52, 12], [0, 60, 30, 90]])
    legible = [Scene(picture, boxes, np.zeros(3), blur).legible().tolist() for blur in (0, 9)]
    assert legible == [[True, True, False], [True, False, False]]
