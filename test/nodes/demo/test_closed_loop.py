from itertools import pairwise

from abc_msgs.msg import BrakeState, HierarchicalPrediction
from geometry_msgs.msg import PoseStamped, Twist, Vector3

from abc_perception.sim.course import SIGN_SIZE
from abc_perception.wire.topics import SIM_IMAGE_TOPIC, SIM_REMAPPINGS


class Race:
    """The simulator, perception and the guard, each in its own process."""

    def __init__(self, graph, probe, signs, **perception):
        self.probe = probe
        self.poses, self.states = (
            probe.collect(PoseStamped, 'sim/pose'),
            probe.collect(BrakeState, 'abc/brake'),
        )
        self.perception = graph.start(
            'perception', {'image_topic': SIM_IMAGE_TOPIC, 'sign_size_m': SIGN_SIZE, **perception}
        )
        graph.start('brake_guard', {'stop_time_s': 1.5}, remappings=SIM_REMAPPINGS)
        graph.start('simulator', {'signs': signs, 'cruise_speed': 0})
        self.levels = probe.collect(HierarchicalPrediction, 'abc/level3')
        planner = probe.publisher(Twist, 'sim/cmd_vel_in')
        probe.until(lambda: self.poses and self.states and self.levels)
        probe.every(0.03, lambda: planner.publish(Twist(linear=Vector3(x=1.0))))

    def drive_to(self, x):
        self.probe.next(self.poses, lambda pose: pose.pose.position.x > x)
        return self

    @property
    def halts(self):
        """Where the car stood still after it had set off."""
        places = [pose.pose.position.x for pose in self.poses]
        return sorted({first for first, second in pairwise(places) if first == second > 0.05})

    @property
    def signs_stopped_for(self):
        return {
            state.track_id
            for state in self.states
            if state.state == BrakeState.STOPPED and state.track_id
        }


def test_it_stops_before_each_of_two_stop_signs_and_drives_on(graph, probe):
    race = Race(graph, probe, ['14 2.4 -0.25', '14 4.2 -0.25']).drive_to(4.3)
    first, second = race.halts
    assert 0.4 < first < 2.3
    assert 2.2 < second < 4.1
    assert len(race.signs_stopped_for) == 2
    assert probe.node.count_publishers('cmd_vel') == probe.node.count_publishers('cmd_vel_in') == 0


def test_it_never_brakes_for_routine_signs_clutter_or_another_lane(graph, probe):
    signs = ['12 1.5 -0.25', '14 2.2 0.35', '2 2.8 -0.25', '18 3.8 -0.25']
    race = Race(graph, probe, signs, search_region=[0.5, 0.0, 1.0, 1.0]).drive_to(4)
    assert race.signs_stopped_for == set()
    assert {message.label for message in race.levels} >= {
        'priority_road',
        'speed_limit_50',
        'general_danger',
    }


def test_it_stops_when_perception_is_killed(graph, probe):
    race = Race(graph, probe, ['12 20 -0.25']).drive_to(0.6)
    race.perception.kill()
    assert probe.until(lambda: race.halts)[0] < 3
    assert race.states[-1].reason == 'stale perception'
