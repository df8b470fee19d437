"""Score bundles of different hierarchies on the same pictures, by the fine classes' names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from abc_perception.arrays import Box, Picture
from abc_perception.bundle import Bundle
from abc_perception.errors import FrameError
from abc_perception.evaluation.accuracy import SMALLEST_SIGN, Share
from abc_perception.evaluation.labels.truth import normalise_label
from abc_perception.hierarchy import Level
from abc_perception.pipeline import Pipeline
from abc_perception.results import Sign
from abc_perception.vision.boxes import has_centre_in
from abc_training.data.labels import BACKGROUND
from abc_training.data.scenes import Scene
from abc_training.finetuning.material import Part

Scores = dict[str, Share]


def sightings(pipeline: Pipeline, picture: Picture) -> list[tuple[Sign, Sign]]:
    """Return each sign at the first and at the last level. A featureless frame has none."""
    try:
        levels = list(pipeline.process(picture))
    except FrameError:
        return []
    return list(zip(levels[0].signs, levels[-1].signs, strict=True))


def held_out_scores(bundle: Bundle, part: Part, fine: Level) -> Scores:
    """Score the user's own pictures, class by class."""
    scores = scene_scores(bundle, part.frames + part.empty, fine, fine.labels)
    pipeline = Pipeline(bundle, crops=True)
    for class_id, crop in part.crops:
        if class_id != BACKGROUND:
            ((_, sign),) = sightings(pipeline, crop)
            name = fine.labels[class_id]
            scores[f'{name}: crops named'].add(normalise_label(sign.label) == normalise_label(name))
    return dict(sorted(scores.items(), key=lambda row: (':' not in row[0], row[0])))


def scene_scores(
    bundle: Bundle, scenes: Iterable[Scene], fine: Level, groups: Sequence[str]
) -> Scores:
    """Count the signs that are found and named, in a row for each class's group, and the errors."""
    pipeline = Pipeline(bundle)
    scores: Scores = defaultdict(Share)
    for scene in scenes:
        seen = sightings(pipeline, scene.picture)
        truth: list[tuple[Box, int]] = [
            (box, class_id)
            for box, class_id in zip(scene.boxes.tolist(), scene.labels.tolist(), strict=True)
            if class_id != BACKGROUND
        ]
        for box, class_id in truth:
            if class_id >= 0 and box[2] - box[0] >= SMALLEST_SIGN:
                inside = [pair for pair in seen if has_centre_in(pair[0].box, box)]
                named = normalise_label(fine.labels[class_id]) in (
                    normalise_label(last.label) for _, last in inside
                )
                scores[f'{groups[class_id]}: found and named'].add(named)
                if fine.urgent[class_id]:
                    scores['urgent signs found at level 1'].add(any(s.urgent for s, _ in inside))
        strays = [s for s, _ in seen if not any(has_centre_in(s.box, box) for box, _ in truth)]
        scores['frames with a false sign'].add(bool(strays))
        if not any(fine.urgent[class_id] for _, class_id in truth if class_id >= 0):
            scores['frames wrongly urgent'].add(any(sign.urgent for sign, _ in seen))
    return scores


def table(title: str, before: Scores, after: Scores) -> str:
    """Lay two models' scores out side by side."""
    width = max(map(len, [title, *after])) + 2
    lines = [f'{title:<{width + 2}}{"before":>7}{"after":>7}{"of":>7}']
    lines += [
        f'  {name:<{width}}{before[name].hits:>7}{share.hits:>7}{share.total:>7}'
        for name, share in after.items()
    ]
    return '\n'.join(lines)
