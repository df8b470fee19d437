"""Follow the one sign of each video through the frames in which it stays in view."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from abc_perception.evaluation.track.outcomes import URGENT, Outcome
from abc_perception.evaluation.track.scoring import ScoredFrame
from abc_perception.evaluation.track.sets import IGNORE


def approaches(frames: Sequence[ScoredFrame]) -> list[dict[str, Any]]:
    """Describe each unbroken stretch of video frames that show some of the sign."""
    stretches = groupby(
        (frame for frame in frames if frame.time is not None),
        key=lambda frame: (frame.name.rpartition('#')[0], bool(frame.outcomes)),
    )
    described = []
    for (_, in_view), stretch in stretches:
        shown = list(stretch)
        if in_view and any(frame.outcomes[0].label != IGNORE for frame in shown):
            described.append(_describe(shown[0].name, [frame.outcomes[0] for frame in shown]))
    return described


def _describe(start: str, outcomes: list[Outcome]) -> dict[str, Any]:
    scored = [outcome for outcome in outcomes if outcome.label != IGNORE]
    label = scored[0].label

    def at_level_1(outcome: Outcome) -> bool:
        return outcome.found and outcome.urgent == (label in URGENT)

    def first(test: Callable[[Outcome], bool]) -> int | None:
        return next((index for index, outcome in enumerate(outcomes) if test(outcome)), None)

    coarse, fine = first(at_level_1), first(lambda outcome: outcome.name == label)
    return {
        'start': start,
        'label': label,
        'frames': len(scored),
        'level_1': sum(map(at_level_1, scored)),
        'named': sum(outcome.right for outcome in scored),
        'ids': len({outcome.answers[0].track_id for outcome in outcomes if outcome.found}),
        'first_level_1': coarse,
        'first_named': fine,
        'lead_frames': None if coarse is None or fine is None else fine - coarse,
    }
