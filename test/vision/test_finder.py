import pytest

from abc_perception.options import Options
from abc_perception.pipeline import Pipeline
from abc_perception.vision import finder
from abc_perception.vision.proposer import Candidate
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
