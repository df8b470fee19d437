import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abc_perception.bundle import Thresholds
from abc_perception.vision.proposer import Candidate
from abc_perception.vision.sightings import Sighting, each_sign_once, sightings_of
from drawn import HIERARCHY

THRESHOLDS = Thresholds(0.3, sign=0.8, urgent=0.9, label=0.6, tracked=0.4, proposal_weight=0.5)
BOX = (100, 100, 140, 140)


def read(*answers, offsets=(0, 0, 0, 0)):
    """Each answer is a box, the proposer's log odds, and stage 1's probability of "urgent"."""
    rows = np.array([[urgent, 0, 1 - urgent] for *_, urgent in answers])
    outputs = {'probabilities': rows, 'offsets': np.tile(offsets, (len(rows), 1))}
    candidates = [Candidate(box, odds) for box, odds, _ in answers]
    return each_sign_once(sightings_of(candidates, outputs, HIERARCHY.levels[0], THRESHOLDS))


@pytest.mark.parametrize(
    ('odds', 'urgent', 'clear'),
    [(-0.8, 0.99, [True]), (3, 0.8, [True]), (-0.8, 0.8, [False]), (-0.8, 0.3, [])],
)
def test_either_network_can_make_up_for_the_others_doubt(odds, urgent, clear):
    assert [sighting.clear for sighting in read((BOX, odds, urgent))] == clear


@pytest.mark.parametrize(
    ('probabilities', 'limit', 'clear'),
    [([0.8, 0, 0.2], -0.8, False), ([0.8, 0, 0.2], 3, True), ([0, 0.8, 0.2], -0.8, True)],
)
def test_the_limit_on_a_candidates_odds_holds_only_if_it_looks_urgent(probabilities, limit, clear):
    outputs, level = {'probabilities': np.array([probabilities])}, HIERARCHY.levels[0]
    (sighting,) = sightings_of(
        [Candidate(BOX, 3)], outputs, level, THRESHOLDS, urgent_limit=lambda _: limit
    )
    assert sighting.clear == clear


def test_the_box_is_refined():
    (sighting,) = read((BOX, 0, 0.99), offsets=(0.25, 0, np.log(0.5), 0))
    assert sighting.box == pytest.approx((120, 100, 140, 140))


def test_the_edge_of_a_sign_is_no_sign_but_a_narrow_light_is():
    assert [len(read(((0, 0, width, 60), 2, 0.99))) for width in (10, 20)] == [0, 1]


def test_one_sign_is_sighted_once_and_a_faint_box_hides_no_clear_one():
    shifted, part, around = (103, 100, 143, 140), (110, 110, 125, 125), (60, 60, 180, 180)
    found = read((shifted, 0, 0.95), (BOX, 0, 0.99), (part, 0, 0.99), (around, 0, 0.5))
    assert [sighting.box for sighting in found if sighting.clear] == [BOX]


def test_boxes_that_hold_each_others_centres_are_one_sign():
    assert len(read((BOX, 0, 0.99), ((112, 112, 152, 152), 0, 0.98))) == 1
    assert len(read((BOX, 0, 0.99), ((100, 135, 140, 175), 0, 0.98))) == 2


def test_two_boxes_of_one_narrow_light_are_one_sign_but_two_lights_side_by_side_are_not():
    light = (347, 226, 353, 242), 0, 0.99
    assert len(read(light, ((341, 225, 349, 242), 0, 0.98))) == 1
    assert len(read(light, ((340, 226, 346, 242), 0, 0.98))) == 2


def sighting(x, y, size, urgent, clear=True):
    return Sighting((x, y, x + size, y + size), [0.99], urgent, clear, None, faint=not clear)


SIGHTINGS = st.lists(
    st.builds(sighting, *[st.integers(0, 40)] * 2, st.integers(5, 60), *[st.booleans()] * 2),
    max_size=6,
)


def test_a_stop_sign_before_a_wheel_is_kept_but_a_digit_in_a_sign_is_not():
    wheel, stop = sighting(60, 60, 120, False), sighting(100, 100, 40, True)
    assert stop in each_sign_once([wheel, stop])
    assert each_sign_once([stop], known=[wheel]) == [stop]
    assert each_sign_once([wheel, sighting(70, 70, 30, False)]) == [wheel]


@given(SIGHTINGS, SIGHTINGS)
def test_routine_sightings_never_change_which_urgent_ones_are_kept(found, known):
    def urgent(sightings):
        return [s for s in sightings if s.urgent]

    assert urgent(each_sign_once(found, known)) == each_sign_once(urgent(found), urgent(known))


@given(st.floats(-4, 4), st.floats(0, 1), st.floats(0, 2), st.floats(0, 1))
def test_more_evidence_never_loses_a_sign(odds, urgent, more_odds, more):
    weaker = [s.clear for s in read((BOX, odds, urgent))]
    stronger = [s.clear for s in read((BOX, odds + more_odds, urgent + more * (1 - urgent)))]
    assert stronger >= weaker
