import json
import subprocess
import sys


def test_both_ways_are_timed_in_one_run():
    command = [sys.executable, '-m', 'abc_perception', 'capture', '--seconds=1', '--json']
    report = json.loads(subprocess.check_output(command))
    direct, by_topic = (row['level1_ms']['p50'] for row in report['rows'])
    assert min(direct, by_topic) > 0
    assert report['direct_to_topic'] == round(direct / by_topic, 3)
