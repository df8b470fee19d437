"""The closed-loop benchmark. On its virtual clock, results don't depend on the load."""

import json
from dataclasses import replace

import pytest

from abc_perception.benchmarks.approaches.drive import Conditions
from abc_perception.benchmarks.approaches.outcome import approach
from abc_perception.benchmarks.approaches.perception import SimulatedPerception
from abc_perception.benchmarks.approaches.scenarios import scenario
from abc_perception.benchmarks.approaches.summary import as_text, summarise
from abc_perception.commands import cli
from abc_perception.sim.course import Post
from abc_perception.sim.optics import Optics
from abc_perception.sim.road import Road
from synthetic import Detector

STOP, RED_LIGHT = scenario(1, 0), scenario(1, 8)


def run(case, read):
    slow = replace(case, conditions=replace(case.conditions, speed=0.6))
    return approach(slow, Detector(case.optics, read=read))


@pytest.mark.parametrize(
    ('label', 'is_configured', 'nearest', 'farthest'),
    [('stop', True, 0.25, 0.4), ('no_entry', False, 0, 0.8), ('traffic_light', True, 0.25, 1.2)],
)
def test_the_real_pipeline_halts_the_car_at_its_target(
    pipeline, label, is_configured, nearest, farthest
):
    case = replace(
        STOP,
        is_configured=is_configured,
        post=Post(label, 2, -0.25),
        road=Road(),
        optics=Optics(sign_size=0.1),
        conditions=Conditions(rate_hz=20, odometry_scale=1 if is_configured else None),
    )
    perceive = SimulatedPerception(pipeline, case.world(), case.optics, calibrated=is_configured)
    outcome = approach(case, perceive)
    assert nearest <= outcome.halted_before <= farthest
    assert not any([outcome.drove_through, outcome.stopped_twice, outcome.parked])


def test_the_command_accounts_for_every_approach(capsys):
    assert cli.main(['approaches', '--count', '2', '--json']) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary['possible'] + summary['seen_too_late'] + summary['never_seen'] == 2
    assert summary['configured']['count'] + summary['nothing_configured']['count'] > 0
    assert 'Cars parked for good' in as_text(summary)


@pytest.mark.parametrize(
    ('case', 'read', 'failure'),
    [
        (STOP, 'yield', 'driven_through'),
        (STOP, 'no_entry', 'parked'),
        (RED_LIGHT, 'stop', 'driven_through'),
    ],
)
def test_a_model_that_misreads_the_sign_fails_the_benchmark(case, read, failure):
    failures = summarise([run(case, lambda *_: read)])['failures']
    assert {name for name, count in failures.items() if count} == {failure}


def test_a_sign_that_is_never_seen_is_counted_apart():
    summary = summarise([run(STOP, lambda *_: None)])
    assert (summary['never_seen'], summary['possible']) == (1, 0)
