"""Score a new bundle on the validation split."""

from collections.abc import Iterable
from typing import Any

from abc_perception.bundle import Bundle
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.evaluation.observation import Observation
from abc_perception.evaluation.offline import answered
from abc_perception.evaluation.scoring import outside_gtsrb, score
from abc_perception.frames.sources import Frame
from abc_perception.pipeline import Pipeline
from abc_perception.sim.artwork.vocabulary import GTSRB_LABELS
from abc_training.scratch.material import Split


def validation_scores(bundle: Bundle, split: Split) -> dict[str, Any]:
    """Score the exported bundle as `abc-perception evaluate` does. Test sets play no part."""
    labels = bundle.hierarchy.levels[-1].labels
    photos = (
        Observation('', None, Frame('', 0, file=photo.path), [TrueSign(labels[photo.class_id])])
        for photo in split.photos
    )
    frames = (
        Observation(
            '',
            None,
            Frame('', 0, file=frame.path),
            [
                TrueSign(labels[i], tuple(box))
                for i, box in zip(frame.labels, frame.boxes.tolist(), strict=True)
                if 0 <= i < len(GTSRB_LABELS)
            ],
        )
        for frame in split.frames
    )

    def figures(observations: Iterable[Observation], *, crops: bool) -> dict[str, Any]:
        answers = answered(observations, Pipeline(bundle, crops=crops))
        unlabelled = () if crops else outside_gtsrb(bundle.hierarchy)
        accuracy = score(answers, bundle.hierarchy, unlabelled=unlabelled)['accuracy']
        return {
            key: accuracy[key] for key in ('urgent_recall', 'sign_recall', 'false_frames', 'levels')
        }

    return {
        'gtsrb_validation': figures(photos, crops=True),
        'gtsdb_validation': figures(frames, crops=False),
    }
