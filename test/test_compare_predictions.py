"""The comparison behind the check on emulated boards."""

import json
import runpy
from pathlib import Path

import pytest

main = runpy.run_path(str(Path(__file__).parents[1] / 'scripts' / 'compare_predictions.py'))['main']


def sign(label='stop', left=100):
    return {'box': [left, 50, 140, 90], 'levels': [{'label': 'urgent'}, {'label': label}]}


@pytest.mark.parametrize(
    ('expected', 'found', 'status'),
    [
        ([sign(), sign('yield', 0)], [sign('yield', 0), sign(left=101)], 0),
        ([sign()], [sign(left=102)], 1),
        ([sign()], [sign('yield')], 1),
        ([sign()], [], 1),
        ([sign()], [sign(), sign(left=0)], 1),
        ([], [], 1),
    ],
    ids=['rounding', 'moved', 'renamed', 'missed', 'invented', 'nothing compared'],
)
def test_only_order_and_rounding_may_differ(tmp_path, expected, found, status):
    paths = [tmp_path / 'native.jsonl', tmp_path / 'emulated.jsonl']
    for path, signs in zip(paths, (expected, found), strict=True):
        path.write_text(json.dumps({'source': '0.png', 'signs': signs}) + '\n')
    assert main(*paths) == status
