"""Boil a stream of observations down to one summary, keeping a few bytes for each frame."""

from array import array
from collections import Counter
from collections.abc import Iterable
from typing import Any

from abc_perception.errors import InputError
from abc_perception.evaluation.accuracy import Accuracy
from abc_perception.evaluation.gallery import Gallery
from abc_perception.evaluation.latency import curve, percentiles
from abc_perception.evaluation.leads import Leads
from abc_perception.evaluation.observation import Observation
from abc_perception.hierarchy import Hierarchy
from abc_perception.results import Status

_LONGEST_FRAME_S = 2.0
"""A longer gap is a pause in the recording, and doesn't count as driving time."""


def score(observations: Iterable[Observation], hierarchy: Hierarchy) -> dict[str, Any]:
    """Return the figures that docs/evaluation.md describes."""
    levels = range(1, len(hierarchy.levels) + 1)
    gallery = Gallery()
    accuracy, leads = Accuracy(hierarchy, gallery), Leads(len(levels))
    counts: Counter[str] = Counter(
        dict.fromkeys(('total', 'answered', 'dropped', 'bad', 'urgent'), 0)
    )
    skipped: Counter[int] = Counter()
    seen: Counter[str] = Counter()
    latencies = {level: array('f') for level in levels}
    scored_seconds, previous_time = 0.0, None

    for observation in observations:
        counts['total'] += 1
        leads.add(observation)
        first = observation.levels.get(1)
        counts['answered' if first else 'dropped'] += 1
        if first is None:
            continue
        if first.level_count != len(levels):
            raise InputError(
                f'the predictions have {first.level_count} levels, but the model has {len(levels)}'
            )
        if first.status == Status.OK:
            counts['urgent'] += first.urgent
            skipped.update(level for level in levels if level not in observation.levels)
            seen.update(sign.label for sign in observation.levels[max(observation.levels)].signs)
            for level, milliseconds in observation.latency_ms.items():
                latencies[level].append(milliseconds)
        else:
            counts['bad'] += 1
            gallery.add(
                'Bad frame', observation.error or 'unreadable or featureless', observation, None
            )
        if observation.truth is not None:
            accuracy.add(observation, observation.truth)
            if observation.time is not None and previous_time is not None:
                scored_seconds += min(max(observation.time - previous_time, 0), _LONGEST_FRAME_S)
        previous_time = observation.time

    return {
        'frames': {**counts, 'skipped': {f'level{n}': skipped[n] for n in levels[1:]}},
        'latency_ms': {f'level{n}': percentiles(latencies[n]) for n in levels},
        'lead': leads.summary(),
        'seen': dict(seen.most_common()),
        'accuracy': accuracy.summary(scored_seconds / 60) if accuracy.frames else None,
        'latency_curves': {f'level{n}': curve(latencies[n]) for n in levels},
        'errors': gallery.entries,
    }
