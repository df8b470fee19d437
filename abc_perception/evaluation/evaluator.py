"""Score observations and hand over the report: the part that `evaluate` and `replay` share."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from abc_perception.evaluation.gates import broken_limits, check_limits
from abc_perception.evaluation.inputs import Input
from abc_perception.evaluation.observation import Observation
from abc_perception.evaluation.report import prepare_folder, write_report
from abc_perception.evaluation.scoring import score


def evaluate(
    source: Input,
    observations: Iterable[Observation],
    *,
    method: str,
    model: str,
    limits: Mapping[str, float],
    folder: Path,
) -> dict[str, Any]:
    """Write the report into the folder, and return its summary."""
    check_limits(limits)
    prepare_folder(folder)
    figures = score(observations, source.hierarchy)
    summary = {
        'source': str(source.path),
        'method': method,
        'model': model or 'the shipped one',
        'notes': source.notes,
        'broken_limits': broken_limits(figures, limits),
        **figures,
    }
    write_report(summary, folder)
    return summary
