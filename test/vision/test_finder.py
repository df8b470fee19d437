import math

import pytest

from abc_perception.options import Options
from abc_perception.pipeline import Pipeline
from abc_perception.vision import finder
from abc_perception.vision.proposer import Candidate, log_odds
from drawn import stop_frame


@pytest.mark.parametrize(
    ('tracked', 'lefts'),
    [
        ((440, 120, 496, 176), [434]),
        ((100, 120, 156, 176), [428, 100]),
        ((446, 138, 466, 158), [428, 446]),
    ],
    ids=['its own', 'elsewhere', 'a part of it'],
)
def test_a_candidate_is_cropped_halfway_to_the_box_of_its_own_track_only(
    bundle, monkeypatch, tracked, lefts
):
    cropped, cut_crops = [], finder.cut_crops

    def noted(frame, boxes, **options):
        cropped.append([box[0] for box in boxes])
        return cut_crops(frame, boxes, **options)

    looks = Pipeline(bundle)._finder
    monkeypatch.setattr(finder, 'propose', lambda *_: [Candidate((428, 120, 484, 176), 1)])
    monkeypatch.setattr(finder, 'cut_crops', noted)
    search = looks.begin(stop_frame(), Options(), bundle.thresholds)
    looks.first_look(search, [Candidate(tracked, 0)])
    assert cropped[0] == lefts


def test_the_quick_looks_silence_counts_only_against_what_it_can_see_and_did_not_suspect(bundle):
    looks = Pipeline(bundle)._finder
    search = looks.begin(stop_frame(), Options(), bundle.thresholds)
    looks.first_look(search)
    elsewhere, suspected, small = map(
        search.quick_verdict, [(40, 20, 96, 76), (440, 120, 496, 176), (40, 20, 55, 35)]
    )
    assert elsewhere == log_odds(bundle.thresholds.quick) < suspected < small == math.inf
    assert search.quick_verdict((40, 20, 56, 36)) == elsewhere  # The least that it can see.
