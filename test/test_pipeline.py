import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from abc_perception.bundle import QUICK_LOOK, int8_file
from abc_perception.errors import FrameError, InputError
from abc_perception.options import Options
from abc_perception.pipeline import Pipeline
from abc_perception.results import answers_by_sign
from abc_perception.sim.artwork.vocabulary import LABELS
from abc_perception.sim.still_frames import wall_of
from abc_perception.vision.blindness import check_has_features
from abc_perception.vision.crops import cut_crops
from abc_perception.vision.distance import Lens
from abc_perception.vision.finder import MAX_CROPS
from abc_perception.vision.proposer import Candidate
from abc_perception.vision.runtime import Network
from drawn import LIMIT_30, STOP, YIELD, camera_info, frame_with, stop_frame


def fine_labels(pipeline, frame):
    return sorted(sign.label for sign in list(pipeline.process(frame))[-1].signs)


def test_a_stage_runs_only_when_its_level_is_asked_for(pipeline, monkeypatch):
    calls, run = [], Network.__call__
    monkeypatch.setattr(
        Network, '__call__', lambda self, batch: calls.append(batch.dtype) or run(self, batch)
    )
    levels = pipeline.process(stop_frame())
    for later_stages, label in enumerate(['urgent', 'give_way', 'stop']):
        assert next(levels).main_sign.label == label
        assert calls.count(np.float32) == later_stages


def test_several_signs_keep_their_order_and_the_urgent_one_leads(pipeline):
    levels = list(pipeline.process(frame_with((LIMIT_30, 100, 90, 80), (YIELD, 450, 130, 40))))
    first, second, third = ([(s.box, s.track_id) for s in level.signs] for level in levels)
    assert (len(second), first, third) == (2, second[:1], second)
    assert [level.main_sign.label for level in levels] == ['urgent', 'give_way', 'yield']
    late = answers_by_sign(levels, unpublished=True)[1]
    assert [sign.label for sign in late.levels.values()] == [
        'routine',
        'speed_limit',
        'speed_limit_30',
    ]


def test_a_routine_sign_first_comes_at_level_2_and_then_at_level_1_once_it_is_tracked(pipeline):
    frame = frame_with((LIMIT_30, 100, 90, 60))
    signs = [answers_by_sign(pipeline.process(frame, time=n / 30)) for n in range(4)]
    assert [(s.first_level, s.first.track_id) for (s,) in signs] == [(2, 1), (2, 1), (1, 1), (1, 1)]


def test_level_1_does_not_wait_for_the_thorough_look(pipeline, monkeypatch):
    monkeypatch.setattr('abc_perception.vision.finder.Finder._propose_all', None)
    assert next(pipeline.process(stop_frame())).urgent
    assert not next(pipeline.process(frame_with())).urgent


def test_an_urgent_sign_that_the_quick_look_misses_is_in_level_2_and_the_next_level_1(bundle):
    pipeline = Pipeline(replace(bundle, thresholds=replace(bundle.thresholds, quick=1)))
    frames = [list(pipeline.process(stop_frame(), time=n / 30)) for n in range(2)]
    assert [[level.urgent for level in levels] for levels in frames] == [
        [False, True, True],
        [True, True, True],
    ]
    assert {levels[-1].main_sign.track_id for levels in frames} == {1}


def test_without_a_quick_look_level_1_has_every_sign(bundle):
    files = QUICK_LOOK, int8_file(QUICK_LOOK)
    networks = {name: graph for name, graph in bundle.networks.items() if name not in files}
    frame = frame_with((LIMIT_30, 100, 90, 80), (YIELD, 450, 130, 40))
    assert len(next(Pipeline(replace(bundle, networks=networks)).process(frame)).signs) == 2


def test_a_routine_sign_on_a_plain_wall_is_no_covered_lens(pipeline):
    frame = np.full((480, 640, 3), 170, np.uint8)
    frame[86:144, 96:154] = frame_with((LIMIT_30, 100, 90, 50))[86:144, 96:154]
    with pytest.raises(FrameError, match='featureless'):
        check_has_features(frame)
    assert fine_labels(pipeline, frame) == ['speed_limit_30']


def test_a_doubtful_urgent_crop_is_judged_again_in_its_corrected_box(bundle, monkeypatch):
    def is_urgent(box, second_look):
        found = [Candidate(box, -1)]
        monkeypatch.setattr('abc_perception.vision.finder.propose', lambda *_: found)
        thresholds = replace(bundle.thresholds, second_look=second_look)
        return next(Pipeline(replace(bundle, thresholds=thresholds)).process(stop_frame())).urgent

    off_centre = [(440 + shift, 120 + shift, 496 + shift, 176 + shift) for shift in range(8, 28, 2)]
    once, twice = (
        sum(is_urgent(box, second_look) for box in off_centre)
        for second_look in (1, bundle.thresholds.second_look)
    )
    assert twice > once


def test_a_1080p_frame_has_large_urgent_signs_at_level_1(pipeline):
    assert next(pipeline.process(cv2.resize(stop_frame(), (1920, 1440))[:1080])).urgent


@pytest.mark.parametrize('size', [22, 32, 50, 75, 110, 170, 260, 400])
def test_a_sign_of_any_size_is_found_once(pipeline, size):
    assert fine_labels(pipeline, frame_with((STOP, 200, 40, size))) == ['stop']


@pytest.mark.parametrize(
    ('class_id', 'label'),
    [(33, 'turn_right'), (34, 'turn_left'), (38, 'keep_right'), (39, 'keep_left')],
)
def test_arrows_are_not_mirrored(pipeline, class_id, label):
    assert fine_labels(pipeline, frame_with((class_id, 300, 100, 48))) == [label]


def test_an_empty_hall_is_clear_at_every_level(pipeline):
    assert [(level.signs, level.urgent) for level in pipeline.process(frame_with())] == [
        ((), False)
    ] * 3


def test_signs_outside_the_search_region_do_not_count(pipeline):
    pipeline.options = Options(search_region=(0.5, 0, 1, 1))
    assert fine_labels(pipeline, frame_with((STOP, 100, 90, 50), (LIMIT_30, 450, 90, 50))) == [
        'speed_limit_30'
    ]


def test_distance_needs_a_lens_and_a_size_and_holds_at_any_resolution(pipeline):
    lens = Lens.from_camera_info(camera_info(560))
    assert math.isnan(next(pipeline.process(stop_frame(), lens=lens)).main_sign.distance)
    pipeline.options = Options(sign_size_m=0.1)
    assert math.isnan(next(pipeline.process(stop_frame())).main_sign.distance)
    for frame in (stop_frame(), cv2.resize(stop_frame(), (960, 720))):
        assert next(pipeline.process(frame, lens=lens)).main_sign.distance == pytest.approx(
            1, rel=0.12
        )
    assert Lens.from_camera_info(camera_info(0)) is None


def test_an_unsure_level_says_unknown_and_stays_urgent(bundle):
    doubtful = replace(bundle, thresholds=replace(bundle.thresholds, label=1))
    blurred = cv2.blur(stop_frame(), (5, 5))
    last = list(Pipeline(doubtful).process(blurred))[-1].main_sign
    assert (last.label, last.class_id, last.urgent) == ('unknown', -1, True)


@pytest.mark.parametrize(('share', 'is_urgent'), [(0.02, False), (0.4, True)])
def test_a_later_level_cannot_make_a_sign_urgent_that_level_1_is_sure_is_not(
    pipeline, monkeypatch, share, is_urgent
):
    run, groups = Network.__call__, pipeline.bundle.hierarchy.levels[1].labels
    answers = {3: [share, 1 - share, 0], len(groups): np.array(groups) == 'road_closed'}

    def overruled(network, batch):
        outputs = run(network, batch)
        if outputs[0].ndim == 2 and outputs[0].shape[1] in answers:
            outputs[0][outputs[0][:, -1] < 0.5] = answers[outputs[0].shape[1]]
        return outputs

    monkeypatch.setattr(Network, '__call__', overruled)
    level2 = list(pipeline.process(frame_with((LIMIT_30, 100, 90, 80))))[1]
    assert [(s.label, s.urgent) for s in level2.signs] == [
        ('road_closed' if is_urgent else 'unknown', is_urgent)
    ]


def test_one_stop_among_100_signs_is_found_and_more_than_the_limit_is_refused(pipeline):
    first, second, _ = pipeline.process(wall_of([1] * 77 + [STOP] + [1] * 22))
    assert (len(second.signs), sum(sign.urgent for sign in first.signs)) == (100, 1)
    with pytest.raises(FrameError, match=f'the limit is {MAX_CROPS}'):
        next(pipeline.process(np.tile(wall_of([STOP] * 100), (2, 1, 1))))


@pytest.mark.parametrize('glow', [0, 120])
def test_a_covered_lens_is_no_all_clear(pipeline, glow):
    finger = np.linspace(0, 1, 640)[:, None] * (0, 0, glow)
    noise = np.random.default_rng(0).normal(14, 5, (480, 640, 3))
    with pytest.raises(FrameError, match='featureless'):
        next(pipeline.process((finger + noise).clip(0, 255).astype(np.uint8)))


def test_a_mono_camera_is_no_all_clear_unless_the_track_has_no_lights(bundle, pipeline):
    grey = cv2.cvtColor(cv2.cvtColor(stop_frame(), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    with pytest.raises(FrameError, match='needs colour'):
        next(pipeline.process(grey))
    either = Pipeline(bundle, has_lights=False)
    signs = [list(either.process(f, time=0))[-1].main_sign for f in (stop_frame(), grey)]
    assert [(sign.label, sign.track_id) for sign in signs] == [('stop', 1)] * 2
    either.options = Options(search_region=(0, 0, 0.5, 1))
    assert fine_labels(either, grey) == []
    with pytest.raises(InputError, match="lacks this model's classes"):
        Pipeline(replace(bundle, hierarchy=bundle.hierarchy.flattened()), has_lights=False)


def test_a_tracked_sign_is_followed_while_the_proposer_is_silent(pipeline, monkeypatch):
    def signs_at(time):
        return [
            (s.label, s.track_id) for s in list(pipeline.process(stop_frame(), time=time))[-1].signs
        ]

    assert signs_at(0) == signs_at(0.03) == [('stop', 1)]
    monkeypatch.setattr('abc_perception.vision.finder.propose', lambda *_, **__: [])
    assert signs_at(0.06) == [('stop', 1)]
    assert list(pipeline.process(frame_with(), time=0.09))[-1].signs == ()
    assert signs_at(None) == []


@pytest.mark.parametrize('label', LABELS[43:])
def test_each_drawn_sign_of_the_competitions_is_named(pipeline, label):
    assert fine_labels(pipeline, frame_with((LABELS.index(label), 420, 100, 64))) == [label]


def test_a_small_frame_is_searched_at_full_size(pipeline):
    small = cv2.resize(frame_with((STOP, 440, 120, 22)), (320, 240), interpolation=cv2.INTER_AREA)
    assert next(pipeline.process(small)).urgent


def test_a_crop_past_the_edge_keeps_the_sign_centred():
    frame = np.zeros((50, 50, 3), np.uint8)
    frame[3:7, 3:7] = 255
    (crop,) = cut_crops(frame, np.array([[0.0, 0, 10, 10]]), size=20, margin=0.5)
    assert np.argwhere(crop[..., 0]).mean(axis=0).tolist() == [9.5, 9.5]


@pytest.mark.parametrize(
    'change', [{'threshold': 1.5}, {'sign_size_m': math.nan}, {'search_region': (0.6, 0, 0.4, 1)}]
)
def test_options_out_of_range_are_refused(change):
    with pytest.raises(InputError, match=next(iter(change))):
        Options(**change)
