import pytest

from abc_perception.wire.health import Health, Severity
from abc_perception.wire.transport import user_chose_transport


def test_rates_and_latencies_cover_the_last_seconds():
    health = Health()
    for index in range(100):
        health.note('frames_received', index / 20)
        health.note('level1_latency_ms', index / 20, 50 if index < 10 else 2)
    report = health.report(5)
    assert report.severity == Severity.OK
    assert (
        report.values.items()
        >= {'frames_received': '100', 'input_hz': '20.0', 'level1_latency_ms_max': '2.00'}.items()
    )


@pytest.mark.parametrize(
    ('name', 'value', 'cause'),
    [
        ('frame_age_ms', 2000, '2.0 s old'),
        ('frame_age_ms', -3000, 'future'),
        ('zero_stamp', 0, 'zero stamps'),
        ('frames_dropped', 0, 'dropped'),
        ('frames_lost', 0, 'net.core.rmem_max'),
    ],
)
def test_warnings_name_the_cause_and_no_figure_is_negative(name, value, cause):
    health = Health()
    health.note(name, 1, value)
    report = health.report(1)
    assert report.severity == Severity.WARN
    assert cause in report.message
    assert all(float(figure) >= 0 for figure in report.values.values())


def test_a_fault_shows_and_then_clears():
    health = Health()
    health.fault('lens', 1)
    assert [health.report(now).severity for now in (2, 9)] == [Severity.ERROR, Severity.OK]


@pytest.mark.parametrize(
    ('environment', 'chosen'),
    [
        ({}, False),
        (
            {
                'RMW_IMPLEMENTATION': 'rmw_fastrtps_cpp',
                'ROS_AUTOMATIC_DISCOVERY_RANGE': 'SUBNET',
                'ROS_LOCALHOST_ONLY': '0',
            },
            False,
        ),
        ({'RMW_IMPLEMENTATION': 'rmw_cyclonedds_cpp'}, True),
        ({'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST'}, True),
        ({'ROS_LOCALHOST_ONLY': '1'}, True),
        ({'FASTRTPS_DEFAULT_PROFILES_FILE': 'own.xml'}, True),
    ],
)
def test_a_users_transport_is_left_alone(environment, chosen):
    assert user_chose_transport(environment) == chosen
