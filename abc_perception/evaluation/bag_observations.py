"""Join a bag's frames with the ground truth and the predictions recorded beside them."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.evaluation.observation import Observation
from abc_perception.frames.bags.reader import Bag, Record
from abc_perception.frames.bags.types import PREDICTION
from abc_perception.frames.sources import Frame, bag_items
from abc_perception.results import LevelResult, Status
from abc_perception.wire.messages import from_message, processing_seconds
from abc_perception.wire.stamps import NANOSECONDS, stamp_of

RECORDED_METHOD = "the bag's own predictions; latency is the node's processing time"

_WINDOW_S, _MOST_OPEN = 1.5, 400
"""How long, and among how many, a frame waits for its other parts. It bounds the memory."""
_SAME_MOMENT_S = 0.025
_FRAME, _TRUTH = 'frame', 'truth'


@dataclass
class _Slot:
    stamp: int
    time: float
    observation: Observation
    frame_seq: int | None = None
    parts: set[str | int] = field(default_factory=set)


def prediction_topics(bag: Bag, ending: str) -> list[str]:
    """List the bag's topics of our message type whose names end like this."""
    return sorted(
        name for name, type_ in bag.topics.items() if type_ == PREDICTION and name.endswith(ending)
    )


def bag_observations(
    bag: Bag, camera: str | None, truth: str | None, levels: list[str]
) -> Iterator[Observation]:
    """Yield an observation for each frame that is in the bag, or that its predictions tell of."""
    others = [*levels, truth] if truth else levels
    items = bag_items(bag, camera, others) if camera else bag.records(others)
    if not others:
        yield from (Observation(f.name, f.time, f) for f in items if isinstance(f, Frame))
        return
    last_seq = None
    for slot in _joined(items, truth):
        if not camera and slot.frame_seq is not None:
            # With no camera topic, only the gaps in the numbering show the dropped frames.
            for missing in range(
                slot.frame_seq if last_seq is None else last_seq + 1, slot.frame_seq
            ):
                yield Observation(f'frame_seq {missing}', slot.time)
            last_seq = slot.frame_seq
        results = slot.observation.levels.values()
        no_camera = any(result.status == Status.NO_CAMERA for result in results)
        if _FRAME in slot.parts or (results and not no_camera):
            yield slot.observation


def _joined(items: Iterable[Frame | Record], truth_topic: str | None) -> Iterator[_Slot]:
    slots: deque[_Slot] = deque()
    for item in items:
        record = item.record if isinstance(item, Frame) else item
        assert record
        message, time = record.message, record.time / NANOSECONDS
        while slots and (abs(time - slots[0].time) > _WINDOW_S or len(slots) > _MOST_OPEN):
            yield slots.popleft()
        if isinstance(item, Frame):
            observation = _slot_for(
                slots, _FRAME, stamp_of(message) if message else -1, time
            ).observation
            observation.name, observation.frame = item.name, item
        elif message and record.topic == truth_topic:
            truth = _true_signs(from_message(message))
            _slot_for(slots, _TRUTH, stamp_of(message), time).observation.truth = truth
        elif message:
            seconds = processing_seconds(message)
            slot = _slot_for(
                slots, message.level, stamp_of(message), time - seconds, message.frame_seq
            )
            slot.frame_seq = message.frame_seq
            slot.observation.add(from_message(message), seconds)
    yield from slots


def _true_signs(truth: LevelResult) -> list[TrueSign]:
    size = truth.image_size if all(truth.image_size) else None
    return [
        TrueSign(sign.label, sign.box if sign.width and sign.height else None, labelled_size=size)
        for sign in truth.signs
    ]


def _slot_for(
    slots: deque[_Slot], part: str | int, stamp: int, time: float, frame_seq: int | None = None
) -> _Slot:
    """Match by frame_seq, else by stamp, and where stamps are zero by the time of recording."""
    free = [slot for slot in slots if slot.stamp == stamp and part not in slot.parts]
    same = [slot for slot in free if frame_seq is not None and slot.frame_seq == frame_seq] or [
        slot
        for slot in free
        if None in (frame_seq, slot.frame_seq) and (stamp or abs(slot.time - time) < _SAME_MOMENT_S)
    ]
    if not same:
        same = [_Slot(stamp, time, Observation(f'frame_seq {frame_seq}', time))]
        slots.extend(same)
    slot = min(same, key=lambda slot: abs(slot.time - time))
    slot.parts.add(part)
    return slot
