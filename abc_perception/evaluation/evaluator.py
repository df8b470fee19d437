"""Score observations and hand over the report: the part that `evaluate` and `replay` share."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from abc_perception.errors import InputError
from abc_perception.evaluation.comparison import Comparison
from abc_perception.evaluation.gates import broken_limits, check_limits
from abc_perception.evaluation.inputs import Input
from abc_perception.evaluation.observation import Observation
from abc_perception.evaluation.report import prepare_folder, write_report
from abc_perception.evaluation.scoring import BAD_FRAME, Scorer, outside_gtsrb
from abc_perception.evaluation.timeline.collector import Timeline
from abc_perception.hierarchy import Hierarchy

SHIPPED_MODEL = 'the shipped one'


def evaluate(
    source: Input,
    observations: Iterable[Observation],
    *,
    method: str,
    model: str,
    limits: Mapping[str, float],
    folder: Path,
    timeline: Timeline,
    other_model: str = '',
) -> dict[str, Any]:
    """Write the report into the folder, and return its summary.

    If the source has an `other_hierarchy`, each observation holds `other_model`'s answers too.
    """
    check_limits(limits)
    prepare_folder(folder)
    other = source.other_hierarchy
    scorer = _scorer(source, source.hierarchy, other)
    other_scorer = _scorer(source, other, source.hierarchy) if other else None
    comparison = Comparison()
    for observation in observations:
        verdicts = scorer.add(observation)
        timeline.add(observation)
        if other_scorer and observation.other:
            other_verdicts = other_scorer.add(observation.other)
            comparison.add(observation, verdicts, observation.other, other_verdicts)

    figures = scorer.summary()
    summary = {
        'source': str(source.path),
        'method': method,
        'model': model or SHIPPED_MODEL,
        'notes': [*source.gaps, *source.notes, *_caveats(figures)],
        'broken_limits': broken_limits(figures, limits, is_partial=bool(source.gaps)),
        **figures,
        'timeline': timeline.summary(),
        'against': None,
    }
    if other_scorer:
        theirs = other_scorer.summary()
        summary['against'] = {
            'model': other_model or SHIPPED_MODEL,
            **{key: theirs[key] for key in ('frames', 'seen', 'accuracy')},
            **comparison.summary(),
        }
    write_report(summary, folder)
    if figures['frames']['bad'] == figures['frames']['total']:
        cause = next(error['detail'] for error in figures['errors'] if error['kind'] == BAD_FRAME)
        raise InputError(f'no frame of {source.path} is usable: {cause}')
    return summary


def _scorer(source: Input, hierarchy: Hierarchy, other: Hierarchy | None) -> Scorer:
    unlabelled = outside_gtsrb(hierarchy) if source.is_gtsdb else ()
    return Scorer(hierarchy, other=other, unlabelled=unlabelled)


def _caveats(figures: dict[str, Any]) -> list[str]:
    """Say where the accuracy figures mean less than they seem to."""
    accuracy, total, notes = figures['accuracy'], figures['frames']['total'], []
    if not accuracy:
        return []
    if unscored := total - accuracy['frames']:
        notes.append(
            f'{unscored} of {total} frames were dropped or have no ground truth, and are not scored'
        )
    if predictions := accuracy['unscored_predictions']:
        counts = ', '.join(f'{label} ({count})' for label, count in predictions.items())
        notes.append(f'the labels cannot show whether these predictions are right: {counts}')
    by_width = [shares['all'] for shares in accuracy['recall_by_width'].values()]
    if by_width and figures['seen'] and not any(share['count'] for share in by_width):
        notes.append(
            'signs were seen, but none inside a labelled box. Were the labels drawn at another '
            'size or rotation, or on other frames?'
        )
    return notes
