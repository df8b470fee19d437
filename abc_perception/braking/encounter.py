"""The car's dealings with one tracked sign, from first sight until it is past."""

from collections import Counter

from abc_perception.braking.settings import ACTIONS, Action, BrakeSettings
from abc_perception.results import LevelResult, Sign

_REMEMBERED_FRAMES = 8
"""Spans two refinements even when later levels give way as often as they may."""
_AGREEING_FRAMES = 2
_OUT_OF_RANGE_AGAIN = 0.7
_AFTER_TURNING_AWAY_S = 0.5


class Encounter:
    """Collects what every level says about a sign, in any order, and derives the action."""

    def __init__(self, track_id: int) -> None:
        """Start out of range, with nothing known."""
        self.track_id = track_id
        self.last_seen = 0.0
        self.label = ''
        """The finest recent label that explains the action."""
        self.waived = False
        """Released by hand."""
        self.turned_away = False
        self._frames: dict[int, dict[int, Sign]] = {}
        self._level_count, self._agreed = 0, ''
        self._sightings = self._misses = 0
        self._last_urgent = 0.0
        self._in_range = self._stop_is_certain = self._has_stopped = False
        self._halt_began: float | None = None

    def see(self, sign: Sign, result: LevelResult, frame: int, nearness: float, now: float) -> None:
        """Note one level's view of the sign."""
        self.last_seen, self._level_count = now, result.level_count
        levels = self._frames.setdefault(frame, {})
        if sign.urgent:
            self._sightings += not _is_urgent(levels)
            self._misses, self._last_urgent = 0, now
        levels[result.level] = sign
        self._frames = dict(sorted(self._frames.items())[-_REMEMBERED_FRAMES:])
        if nearness >= 1:
            self._in_range = True
        elif nearness < _OUT_OF_RANGE_AGAIN and self._halt_began is None:
            self._in_range = False

    def frame_passed(self, frame: int) -> None:
        """Note that level 1 has answered for this frame, with or without the sign."""
        self._misses += not _is_urgent(self._frames.get(frame, {}))

    def newly_agreed_label(self) -> str | None:
        """Return the fine label of a sign in range, once, when recent frames agree on it."""
        finest = (levels.get(self._level_count) for levels in self._frames.values())
        for label, votes in Counter(sign.label for sign in finest if sign).most_common(1):
            if self._in_range and votes >= _AGREEING_FRAMES and label != self._agreed:
                self._agreed = label
                return label
        return None

    def action(self, settings: BrakeSettings, now: float) -> Action:
        """Return what the sign asks for at this moment."""
        asked = self._asked(settings)
        if self.waived or not self._in_range or not self._lasts(asked, settings, now):
            asked = Action.IGNORE
        if asked != Action.STOP or self._has_stopped:
            self._halt_began = None
            return Action.IGNORE if asked == Action.STOP else asked
        if self._halt_began is None:
            self._halt_began = now
        if self._sightings >= settings.confirm_frames:
            self._has_stopped = now - self._halt_began >= settings.stop_time_s
        return Action.IGNORE if self._has_stopped else Action.STOP

    def _lasts(self, action: Action, settings: BrakeSettings, now: float) -> bool:
        if self._misses < settings.release_frames:
            return True
        if self._sightings < settings.confirm_frames:
            return False
        unseen = now - self._last_urgent
        if action == Action.BLOCK:
            return unseen < (_AFTER_TURNING_AWAY_S if self.turned_away else settings.block_time_s)
        return action == Action.STOP or unseen < settings.creep_time_s

    def _asked(self, settings: BrakeSettings) -> Action:
        """Take the more cautious of the newest frame's verdict and the most common recent one."""
        urgent_frames = [levels for levels in self._frames.values() if _is_urgent(levels)]
        if not urgent_frames:
            return Action.IGNORE if self._halt_began is None else Action.STOP
        verdicts = [v for levels in urgent_frames if (v := self._verdict(levels, settings))]
        if not verdicts:
            self.label = urgent_frames[-1][max(urgent_frames[-1])].label
            return Action.STOP
        votes = Counter(action for action, _ in verdicts)
        action = max(verdicts[-1][0], max(votes, key=lambda action: (votes[action], action)))
        if self._halt_began is not None and votes[Action.STOP] >= settings.confirm_frames:
            self._stop_is_certain = True
        if self._stop_is_certain and not self._has_stopped and action < Action.STOP:
            return Action.STOP
        self.label = next(label for given, label in reversed(verdicts) if given == action)
        return action

    def _verdict(
        self, levels: dict[int, Sign], settings: BrakeSettings
    ) -> tuple[Action, str] | None:
        """Return one frame's action and label, or None while a later level may still refine it."""
        finest = levels[max(levels)]
        if not finest.urgent:
            return Action.IGNORE, finest.label
        for level in sorted(levels, reverse=True):
            entry = settings.actions.get(levels[level].label)
            if isinstance(entry, str) and entry in ACTIONS:
                return ACTIONS[entry], levels[level].label
        return (Action.STOP, finest.label) if max(levels) >= self._level_count else None


def _is_urgent(levels: dict[int, Sign]) -> bool:
    return any(sign.urgent for sign in levels.values())
