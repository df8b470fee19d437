"""What the frames so far say that one thing is, and whether it is real."""

from dataclasses import dataclass

from abc_perception.braking.meanings import Meaning
from abc_perception.braking.settings import BrakeSettings

PROVEN, SOLID, _REFUTED = 0.6, 0.2, -0.1
"""Scores. Doubt never wears the first down, and the second outlasts `block_time_s`."""
_CLEAR_SIZE = 0.04
"""A second of seeing a box of this share of the frame's width scores 1."""
_MISS_COST = 0.2
_CONFIRM_S = _RELEASE_S = 0.09
"""Three frames at 30 Hz."""
_SURELY_CONFIRMED_S = 0.6
"""No `confirm_frames` may be so high that a sign is never confirmed."""
_FAINT_SIZE, _FAINT_GAP_S = 0.03, 0.5
"""Signs below this size are missed in many frames."""
_NEW_COLOUR_S = 0.12
_ASSUMED_FRAMES, _ASSUMED_LEVEL = 10, 3
_FADE = 0.95
_URGENT_SHARE = 0.25
"""A thing is urgent if this share of the votes says so."""


@dataclass
class _Vote:
    meaning: Meaning
    weight: float = 0.0
    frames: int = 0
    seconds: float = 0.0


class Belief:
    """Each level's answers vote, by their box's size. The finest level with votes decides."""

    def __init__(self) -> None:
        self.voted = Meaning()
        self.score = 0.0
        """It rises while the thing is seen, and falls while it is missed in plain view."""
        self.missed_frames, self.missed_s, self.absent_s = 0, 0.0, 0.0
        """Since the last sighting. The last counts only the frames that should have shown it."""
        self.longest_absence_s = 0.0
        """Of those that it came back from."""
        self._votes: dict[int, dict[object, _Vote]] = {}
        self._support = _Vote(self.voted)
        self._news, self._size = Meaning(), 0.0
        self._was_urgent = self._is_repeat = self._news_is_final = False
        self._lamp, self._lamp_level, self._new_colour = Meaning(), 0, _Vote(self.voted)

    def assume(self, meaning: Meaning, score: float, size: float) -> None:
        """Start from what an earlier guard had confirmed."""
        for _ in range(_ASSUMED_FRAMES):
            self.read(meaning, _ASSUMED_LEVEL, is_final=True, weight=size, seconds=_CONFIRM_S)
        self.score = score

    def see(self, size: float, seconds: float) -> None:
        """Note a frame that shows the thing."""
        self.longest_absence_s = max(self.longest_absence_s, self.absent_s)
        self._size, self.missed_frames, self.missed_s, self.absent_s = size, 0, 0.0, 0.0
        for votes in self._votes.values():
            for vote in votes.values():
                vote.weight *= _FADE
        if self.matters and self._news.is_urgent == self.voted.is_urgent:
            self.score = min(self.score + _clarity(size) * seconds, PROVEN)

    def miss(self, size: float, seconds: float) -> None:
        """Note a frame that should have shown it at this size, or 0 if it is out of view."""
        self.missed_frames, self.missed_s = self.missed_frames + 1, self.missed_s + seconds
        if size:
            self.absent_s += seconds
            if self.score < PROVEN:
                self.score = max(self.score - _MISS_COST * _clarity(size) * seconds, 2 * _REFUTED)

    def read(
        self, meaning: Meaning, level: int, *, is_final: bool, weight: float, seconds: float
    ) -> None:
        """Note one level's answer."""
        if level == 1:
            self._is_repeat, self._was_urgent = self._was_urgent, meaning.is_urgent
        # An urgent frame is expected to end as the last one did.
        if is_final or not (meaning.is_urgent and self._is_repeat):
            self._news, self._news_is_final = meaning, is_final
        is_light = meaning.traits.kind == 'light'
        if is_light and level >= self._lamp_level:
            self._follow_lamp(meaning, level, seconds)
        key = 'light' if is_light else (meaning.entry, meaning.is_urgent)
        vote = self._votes.setdefault(level, {}).setdefault(key, _Vote(meaning))
        vote.meaning, vote.weight = meaning, vote.weight + weight
        vote.frames, vote.seconds = vote.frames + 1, vote.seconds + seconds
        self._count()

    @property
    def matters(self) -> bool:
        return self.voted.entry != 'ignore' or self.voted.traits.kind == 'light'

    def is_confirmed(self, settings: BrakeSettings) -> bool:
        """Whether enough frames agree that it counts also out of view."""
        frames, seconds = self._support.frames, self._support.seconds
        return seconds >= (_CONFIRM_S if frames >= settings.confirm_frames else _SURELY_CONFIRMED_S)

    def meaning(self, settings: BrakeSettings) -> Meaning:
        """Return what the car should act on. Something urgent counts from its first frame."""
        voted, news = self.voted, self._news
        patience = _FAINT_GAP_S if self._size < _FAINT_SIZE else _RELEASE_S
        is_present = self.missed_frames < settings.release_frames or self.missed_s < patience
        if self.is_confirmed(settings):
            voted = voted if self.score > _REFUTED else Meaning()
        elif not (voted.is_urgent and is_present):
            voted = Meaning()
        is_news = is_present and news.is_urgent and news.action > self.voted.action
        return news if is_news and (self._news_is_final or not self.voted.is_urgent) else voted

    def _follow_lamp(self, meaning: Meaning, level: int, seconds: float) -> None:
        """A light has one colour at a time, and a stray frame doesn't change it."""
        run = self._new_colour
        if meaning.traits != run.meaning.traits:
            self._new_colour = run = _Vote(meaning)
        run.frames, run.seconds = run.frames + 1, run.seconds + seconds
        if level > self._lamp_level or (run.frames >= 2 and run.seconds >= _NEW_COLOUR_S):
            self._lamp, self._lamp_level = meaning, level

    def _count(self) -> None:
        totals = {n: sum(v.weight for v in votes.values()) for n, votes in self._votes.items()}
        level = max(n for n, total in totals.items() if total >= max(totals.values()) / 20)
        if light := self._votes[level].get('light'):
            light.meaning = self._lamp
        votes = list(self._votes[level].values())
        urgent = [vote for vote in votes if vote.meaning.is_urgent]
        is_urgent = sum(v.weight for v in urgent) >= _URGENT_SHARE * totals[level]
        self._support = max(urgent if is_urgent else votes, key=lambda vote: vote.weight)
        self.voted = self._support.meaning
        if is_urgent:  # Frames that agree on that confirm it, whatever they call it.
            rows = [
                [v for v in own.values() if v.meaning.is_urgent] for own in self._votes.values()
            ]
            best = max(rows, key=lambda row: sum(vote.frames for vote in row))
            frames, seconds = sum(v.frames for v in best), sum(v.seconds for v in best)
            self._support = _Vote(self.voted, 0, frames, seconds)


def _clarity(size: float) -> float:
    return min(max(size / _CLEAR_SIZE, 0.4), 2)
