import weakref
from dataclasses import replace

import pytest

from abc_perception.evaluation.gates import broken_limits
from abc_perception.evaluation.inputs import Input
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.evaluation.observation import Observation
from abc_perception.evaluation.scoring import score
from abc_perception.frames.bags.types import message_classes
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.results import Status, blind
from abc_perception.wire.messages import to_message
from drawn import HIERARCHY, LIMIT_30, STOP, YIELD, header, jpeg, levels_for, stop_frame, write_bag

BOX = (100, 100, 160, 160)


def scored(*frames, period=1.0):
    observations = []
    for index, (levels, truth) in enumerate(frames):
        observations.append(Observation(str(index), period and index * period, truth=truth))
        for result in levels:
            observations[-1].add(result, result.level / 1000)
    return score(observations, HIERARCHY)


def counts(share):
    return share['count'], share['total']


def test_recall_accuracy_and_confusion():
    stop = [TrueSign('stop', BOX)]
    accuracy = scored(
        (levels_for(STOP), stop),
        (levels_for(YIELD), stop),
        (levels_for(LIMIT_30), stop),
        (levels_for(STOP), [TrueSign('stop', (300, 100, 360, 160))]),
        (levels_for(), [TrueSign('stop', (0, 0, 19, 19))]),
    )['accuracy']
    assert counts(accuracy['urgent_recall']) == (2, 4)
    assert [counts(level) for level in accuracy['levels'].values()] == [(2, 3), (2, 3), (1, 3)]
    assert accuracy['confusion'] == {
        'stop': {'stop': 1, 'yield': 1, 'speed_limit_30': 1, '(missed)': 1},
        '(no sign)': {'stop': 1},
    }
    assert counts(accuracy['recall_by_width']['under 20']['urgent']) == (0, 1)


def test_a_run_of_false_frames_is_one_false_brake():
    near, far, clear = (levels_for(STOP), []), (levels_for(STOP, width=20), []), (levels_for(), [])
    frames = [clear, near, near, clear, far, clear, clear]
    accuracy = scored(*frames)['accuracy']
    assert counts(accuracy['false_frames']) == (3, 7)
    assert (accuracy['false_brakes'], accuracy['false_brakes_in_range']) == (2, 1)
    assert accuracy['false_brakes_per_minute'] == pytest.approx(20)
    assert scored(*frames, period=None)['accuracy']['false_brakes_per_minute'] is None


def test_dropped_skipped_and_bad_frames_are_told_apart():
    summary = scored(([], None), (levels_for(STOP)[:1], None), (blind(Status.BAD_FRAME, 3), None))
    assert summary['frames'] == {
        'total': 3,
        'answered': 2,
        'dropped': 1,
        'bad': 1,
        'urgent': 1,
        'skipped': {'level2': 1, 'level3': 1},
    }
    assert summary['accuracy'] is None
    assert (
        len(broken_limits(summary, {'min_urgent_recall': 0, 'max_dropped': 0, 'max_bad': 1})) == 2
    )


def test_both_leads():
    first, second, third = levels_for(STOP)
    unsure = [first, second, replace(third, signs=(replace(third.signs[0], label='unknown'),))]
    lead = scored((unsure, None), (unsure, None), (levels_for(STOP), None))['lead']
    assert (lead['ms']['p50'], lead['frames']['mean']) == (2, 2)


def test_average_precision_counts_misses_and_confident_false_signs():
    def frame(class_id, label):
        return levels_for(class_id) if class_id is not None else levels_for(), [
            TrueSign(label, BOX)
        ] if label else []

    false = [
        replace(level, signs=(replace(level.signs[0], confidence=1),)) for level in levels_for(38)
    ]
    summary = scored(
        frame(0, 'speed_limit_30'),
        frame(18, 'ice'),
        frame(None, 'ice'),
        frame(38, 'keep_right'),
        (false, []),
    )
    assert summary['accuracy']['gtsdb_average_precision'] == pytest.approx(
        {'prohibitory': 1, 'danger': 0.5, 'mandatory': 0.5, 'mean': 2 / 3}
    )


@pytest.mark.parametrize('zero_stamps', [False, True])
@pytest.mark.parametrize('with_camera', [False, True])
def test_a_bag_from_the_car_is_scored_as_recorded(tmp_path, zero_stamps, with_camera):
    with BagWriter(tmp_path / 'bag') as bag:
        for seq, depth in enumerate([3, 0, 1, 3], 1):
            time = seq * 40_000_000
            stamp = 0 if zero_stamps else time
            if with_camera:
                bag.write('/car/camera/compressed', time, jpeg(stop_frame(), stamp))
            for result in levels_for(STOP)[:depth]:
                message = to_message(
                    message_classes(), result, header(stamp), seq, result.level / 100
                )
                bag.write(
                    f'/car/abc/level{result.level}', time + result.level * 10_000_000, message
                )
        idle = to_message(message_classes(), blind(Status.NO_CAMERA, 3)[0], header(10**9), 5)
        bag.write('/car/abc/level1', 10**9, idle)
    summary = score(Input(tmp_path / 'bag', HIERARCHY).observations(recorded=True), HIERARCHY)
    assert (
        summary['frames'].items()
        >= {'total': 4, 'dropped': 1, 'bad': 0, 'skipped': {'level2': 1, 'level3': 1}}.items()
    )
    assert summary['latency_ms']['level3']['p50'] == 30


def test_scoring_a_bag_holds_on_to_only_a_window_of_frames(tmp_path):
    alive, most = weakref.WeakValueDictionary(), 0

    def watched(observations):
        nonlocal most
        for index, observation in enumerate(observations):
            alive[index] = observation.frame
            most = max(most, len(alive))
            observation.add(levels_for(STOP)[0], 0)
            yield observation

    source = Input(write_bag(tmp_path / 'bag', [stop_frame()] * 200), HIERARCHY, labels='none')
    assert score(watched(source.observations()), HIERARCHY)['frames']['total'] == 200
    assert most < 50
