"""Sum up the approaches."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from abc_perception.benchmarks.approaches.outcome import Outcome
from abc_perception.braking.settings import BrakeSettings
from abc_perception.sim.course import TRAFFIC_LIGHT

_WINDOW_M, _NEAR_M = 0.15, 0.8


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Lights are left out of the halts' places, because the car halts where it can see them."""
    possible = [outcome for outcome in outcomes if outcome.is_possible]
    too_late = [o for o in outcomes if o.first_seen_at is not None and not o.is_possible]
    signs = [outcome for outcome in possible if outcome.label != TRAFFIC_LIGHT]
    configured = [outcome.halted_before for outcome in signs if outcome.is_configured]
    bare = [outcome.halted_before for outcome in signs if not outcome.is_configured]
    target = BrakeSettings.stop_distance_m
    return {
        'approaches': len(outcomes),
        'possible': len(possible),
        'seen_too_late': len(too_late),
        'never_seen': len(outcomes) - len(possible) - len(too_late),
        'configured': {
            'count': len(configured),
            'within_15_cm_before_target': _count(configured, target, target + _WINDOW_M),
            'halted_before_sign_m': _spread(configured),
        },
        'nothing_configured': {
            'count': len(bare),
            'before_sign': _count(bare, 0, np.inf),
            'within_80_cm': _count(bare, 0, _NEAR_M),
            'halted_before_sign_m': _spread(bare),
        },
        'failures': _failures(possible),
        'failures_when_seen_too_late': _failures(too_late),
        'missed': [
            {'index': index, **asdict(outcome)}
            for index, outcome in enumerate(outcomes)
            if outcome.is_possible and _is_missed(outcome)
        ],
    }


def as_text(summary: dict[str, Any]) -> str:
    configured, bare = summary['configured'], summary['nothing_configured']
    failures = summary['failures']

    def share(group: dict[str, Any], name: str) -> str:
        return f'{group[name]} of {group["count"]} ({group[name] / max(group["count"], 1):.1%})'

    rows = {
        'Approaches': summary['approaches'],
        '  seen too late to stop': summary['seen_too_late'],
        '  never seen': summary['never_seen'],
        '  counted below': summary['possible'],
        'Configured: within 15 cm before the target': share(
            configured, 'within_15_cm_before_target'
        ),
        'Nothing configured: before the sign': share(bare, 'before_sign'),
        'Nothing configured: within 0.8 m of it': share(bare, 'within_80_cm'),
        'Signs and red lights driven through': failures['driven_through'],
        'Second stops at one sign': failures['second_stops'],
        'Stops for something that is no sign': failures['stops_for_clutter'],
        'Cars parked for good': failures['parked'],
    }
    return '\n'.join(f'{title:<45}{value}' for title, value in rows.items())


def _is_missed(outcome: Outcome) -> bool:
    target = BrakeSettings.stop_distance_m
    window = (target, target + _WINDOW_M) if outcome.is_configured else (0, _NEAR_M)
    is_misplaced = outcome.label != TRAFFIC_LIGHT and not _count([outcome.halted_before], *window)
    return is_misplaced or any(_failures([outcome]).values())


def _count(gaps: Sequence[float | None], low: float, high: float) -> int:
    return sum(gap is not None and low <= gap <= high for gap in gaps)


def _spread(gaps: Sequence[float | None]) -> dict[str, float]:
    known = [gap for gap in gaps if gap is not None]
    shares = {'min': 0, 'p5': 5, 'median': 50, 'p95': 95, 'max': 100} if known else {}
    return {name: round(float(np.percentile(known, share)), 3) for name, share in shares.items()}


def _failures(outcomes: Sequence[Outcome]) -> dict[str, int]:
    return {
        'driven_through': sum(outcome.drove_through for outcome in outcomes),
        'second_stops': sum(outcome.stopped_twice for outcome in outcomes),
        'stops_for_clutter': sum(outcome.stopped_for_clutter for outcome in outcomes),
        'parked': sum(outcome.parked for outcome in outcomes),
    }
