"""The closed-loop benchmark. On its virtual clock, results don't depend on the load."""

import json
from dataclasses import replace

import pytest

from abc_perception.benchmarks.approaches.outcome import approach
from abc_perception.benchmarks.approaches.scenarios import scenario
from abc_perception.benchmarks.approaches.summary import summarise
from abc_perception.commands import cli
from synthetic import Detector

STOP, RED_LIGHT = scenario(1, 0), scenario(1, 8)


def run(case, read):
    slow = replace(case, conditions=replace(case.conditions, speed=0.6))
    return approach(slow, Detector(case.optics, read=read))


def test_the_real_pipeline_halts_cars_at_their_targets(capsys):
    assert cli.main(['approaches', '--count', '4', '--json']) == 0
    summary = json.loads(capsys.readouterr().out)
    configured, bare = summary['configured'], summary['nothing_configured']
    assert configured['within_15_cm_before_target'] == configured['count'] > 0
    assert bare['within_80_cm'] == bare['count'] > 0
    assert not any(summary['failures'].values())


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
