"""Follow a guard's states, and list each stop with the frame that caused it."""

from dataclasses import dataclass
from typing import Any

from abc_perception.braking.policy import State
from abc_perception.evaluation.gallery import annotated_thumbnail
from abc_perception.evaluation.observation import Observation
from abc_perception.evaluation.timeline.recorded_run import GuardState

_MOST_PICTURES = 48
_MOST_TRACKS = 16
"""This many signs' last sightings are kept: a car may halt after its sign has left the view."""


@dataclass
class _Sightings:
    first_frame: int | None
    last_frame: int | None
    latest: Observation | None


class StopList:
    """Takes frames and states in the order of their times."""

    def __init__(self, *, knows_tracks: bool) -> None:
        """`knows_tracks` says that the states' track ids are those of the frames' signs."""
        self._knows_tracks = knows_tracks
        self._latest: Observation | None = None
        self._tracks: dict[int, _Sightings] = {}
        self._states: list[GuardState] = []
        self._stops: dict[int, tuple[dict[str, Any], _Sightings | None]] = {}
        self._has_started = False

    def see(self, observation: Observation) -> None:
        """Take the next frame."""
        first, number = observation.levels.get(1), _number(observation)
        if observation.frame:
            self._latest = observation
        for sign in first.signs if first and self._knows_tracks else ():
            track = self._tracks.pop(sign.track_id, None) or _Sightings(number, number, None)
            if observation.frame:
                track.last_frame, track.latest = number, observation
            track.first_frame = number if track.first_frame is None else track.first_frame
            self._tracks[sign.track_id] = track
        for track_id in list(self._tracks)[:-_MOST_TRACKS]:
            self._tracks.pop(track_id).latest = None

    def change(self, state: GuardState) -> None:
        """Take the guard's next state. Its wait for perception at the start is no stop."""
        self._has_started |= state.state != State.STOPPED or state.track_id != 0
        if state.state == State.STOPPED and self._has_started:
            track = self._tracks.get(state.track_id) if state.track_id else None
            sighting = track.latest if track else None
            stop = {'number': len(self._stops) + 1, 'frame': None, 'frame_number': None, 'jpeg': ''}
            if cause := sighting or self._latest:
                stop |= {'frame': cause.name, 'frame_number': _number(cause)}
                if len(self._stops) < _MOST_PICTURES:
                    stop['jpeg'] = annotated_thumbnail(cause, state.track_id if sighting else None)
            self._stops[len(self._states)] = stop, track
        self._states.append(state)

    def summary(self, start: float, end: float) -> dict[str, Any]:
        """Return the states and the stops within these times, in seconds from `start`."""
        states, stops = [], []
        ends = [state.time for state in self._states[1:]] + [end]
        for index, (state, until) in enumerate(zip(self._states, ends, strict=False)):
            if until < start or state.time > end:
                continue
            span = {
                'start': round(max(state.time, start) - start, 3),
                'end': round(min(until, end) - start, 3),
                'reason': state.reason,
                'track_id': state.track_id,
                'is_fault': state.state == State.STOPPED and not state.track_id,
            }
            states.append({'state': State(min(state.state, State.STOPPED)).name, **span})
            if index in self._stops:
                stop, track = self._stops[index]
                frames = [track.first_frame, track.last_frame] if track else [None]
                stops.append({**span, **stop, 'sign_frames': None if None in frames else frames})
        return {'states': states, 'stops': stops}


def _number(observation: Observation) -> int | None:
    return observation.frame.number if observation.frame else None
