"""`bag/` was written by commit 418150c: three drawn frames, that model's answers, and a stop."""

import json
import math
from collections import Counter
from pathlib import Path

import pytest

from abc_perception.commands.cli import main
from abc_perception.frames.bags.reader import Bag
from abc_perception.frames.bags.types import ros2_types

BAG = Path(__file__).with_name('bag')


def test_every_message_still_reads():
    with Bag(BAG) as bag:
        records = list(bag.records(bag.topics))
        assert bag.damage == []
    assert list(Counter(record.topic for record in records).values()) == [3] * 6
    last = {record.topic: record.message for record in records}
    brake, (sign,) = last['/abc/brake'], last['/abc/level3'].signs
    assert (brake.state, brake.reason, brake.track_id, brake.max_speed) == (2, 'stop', 1, 0)
    assert (sign.label, sign.class_id, sign.track_id, sign.urgent) == ('stop', 14, 1, True)
    assert (sign.roi.x_offset, sign.roi.width) == pytest.approx((140, 56), abs=4)
    assert math.isnan(sign.distance)


def test_the_message_definitions_are_unchanged():
    metadata = (BAG / 'metadata.yaml').read_text()
    for name in 'HierarchicalPrediction', 'BrakeState':  # The first hash covers SignPrediction.
        assert ros2_types().hash_rihs01(f'abc_msgs/msg/{name}') in metadata


@pytest.mark.parametrize('options', [[], ['--rerun']])
def test_it_still_evaluates(tmp_path, options):
    assert main(['evaluate', str(BAG), '--out', str(tmp_path), *options]) == 0
    report = json.loads((tmp_path / 'report.json').read_text())
    assert report['frames'].items() >= {'total': 3, 'answered': 3, 'bad': 0}.items()
    assert report['accuracy']['found_and_named'] == {'count': 2, 'total': 2, 'share': 1}
    (stop,) = report['timeline']['guards']['recorded']['stops']
    assert (stop['reason'], stop['frame_number']) == ('stop', 2)
