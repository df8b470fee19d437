import pytest

from abc_perception.benchmarks.endurance import failures, soak_figures


def row(number=0, growth=0.0, drift=0.0, answered=100):
    return {
        'case': 'a load',
        'sent': 100,
        'answered_at_last_level': answered,
        'level1_ms': {'p50': 5 + drift * number, 'p99': 9 + drift * number},
        'perception_mb': 200 + growth * number,
        'guard_mb': 80,
    }


@pytest.mark.parametrize(
    ('fault', 'cause'),
    [
        ({'growth': 0.5}, 'memory of perception'),
        ({'drift': 0.05}, 'drift'),
        ({'answered': 98}, '99%'),
    ],
)
def test_a_leak_a_drift_and_lost_frames_each_fail_a_soak(fault, cause):
    assert failures(soak_figures([row(n) for n in range(30)]), [row()], []) == []
    (failure,) = failures(soak_figures([row(n, **fault) for n in range(30)]), [], [])
    assert cause in failure


def test_starving_lateness_and_a_car_that_rolls_on_each_fail():
    restarts = [
        {'case': 'camera killed', 'held': held, 'stopped_after_s': seconds}
        for held, seconds in ((True, 0.3), (False, 0.3), (True, 1))
    ]
    assert len(failures(soak_figures([row()]), [row(answered=0), row(1, drift=400)], restarts)) == 4
