import json
from argparse import Namespace

import pytest

from abc_perception.commands.soak import report


def row(number=0, growth=0.0, drift=0.0, answered=100):
    return {
        'case': 'a load',
        'sent': 100,
        'answered_at_last_level': answered,
        'level1_ms': {'p50': 5 + drift * number, 'p99': 9 + drift * number} if answered else None,
        'perception_mb': 200 + growth * number,
        'guard_mb': 80,
    }


def windows(**fault):
    return [row(number, **fault) for number in range(30)]


def restart(held=True, seconds=0.3):
    return {'case': 'camera killed', 'held': held, 'stopped_after_s': seconds}


SOUND = {'windows': windows(), 'loads': [row()], 'restarts': [restart()]}


def test_a_sound_run_passes(capsys):
    assert report(Namespace(json=False), **SOUND) == 0
    assert capsys.readouterr().out.endswith('Passed\n')


@pytest.mark.parametrize(
    ('fault', 'cause'),
    [
        ({'windows': windows(growth=0.5)}, 'memory of perception'),
        ({'windows': windows(drift=0.05)}, 'drift'),
        ({'windows': windows(answered=98)}, '99%'),
        ({'windows': windows(answered=0)}, '99%'),
        ({'loads': [row(answered=0)]}, 'starved'),
        ({'loads': [row(1, drift=400)]}, "guard's timeout"),
        ({'restarts': [restart(held=False, seconds=15)]}, 'did not stop'),
        ({'restarts': [restart(seconds=1)]}, 'too late'),
    ],
)
def test_each_fault_fails_the_run_and_is_named(fault, cause, capsys):
    assert report(Namespace(json=True, minutes=30), **SOUND | fault) == 1
    (failure,) = json.loads(capsys.readouterr().out)['failures']
    assert cause in failure
