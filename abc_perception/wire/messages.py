"""Convert between results and messages, for rclpy and for rosbags alike.

`types` is anything with the message classes as attributes.
"""

from typing import Any

from abc_perception.results import LevelResult, Sign, Status
from abc_perception.wire.stamps import NANOSECONDS, nanoseconds


def to_message(
    types: Any, result: LevelResult, header: Any, frame_seq: int, seconds: float = 0
) -> Any:
    """Build a HierarchicalPrediction. `seconds` is the processing time."""
    sec, nanosec = seconds_and_nanoseconds(seconds)
    duration = types.Duration(sec=sec, nanosec=nanosec)
    fields = prediction_fields(types, result, header, frame_seq)
    return types.HierarchicalPrediction(**fields, processing_time=duration)


def prediction_fields(
    types: Any, result: LevelResult, header: Any, frame_seq: int
) -> dict[str, Any]:
    """Return every field of a HierarchicalPrediction but its processing time."""
    main = result.main_sign
    return {
        'header': header,
        'frame_seq': frame_seq,
        'image_width': result.image_size[0],
        'image_height': result.image_size[1],
        'status': int(result.status),
        'level': result.level,
        'level_count': result.level_count,
        'urgent': result.urgent,
        'label': main.label if main else '',
        'class_id': main.class_id if main else -1,
        'confidence': float(main.confidence) if main else 0.0,
        'signs': [_sign_message(types, sign) for sign in result.signs],
    }


def seconds_and_nanoseconds(seconds: float) -> tuple[int, int]:
    """Split a time into the two fields of a Duration."""
    return divmod(round(seconds * NANOSECONDS), NANOSECONDS)


def from_message(message: Any) -> LevelResult:
    """Read a HierarchicalPrediction."""
    signs = []
    for sign in message.signs:
        x, y = sign.roi.x_offset, sign.roi.y_offset
        box = x, y, x + sign.roi.width, y + sign.roi.height
        signs.append(
            Sign(
                sign.label,
                sign.class_id,
                sign.confidence,
                sign.urgent,
                box,
                sign.track_id,
                sign.distance,
            )
        )
    status = Status(message.status) if message.status <= max(Status) else Status.BAD_FRAME
    size = message.image_width, message.image_height
    return LevelResult(message.level, message.level_count, tuple(signs), size, status)


def processing_seconds(message: Any) -> float:
    """Return a HierarchicalPrediction's processing time."""
    return nanoseconds(message.processing_time) / NANOSECONDS


def _sign_message(types: Any, sign: Sign) -> Any:
    roi = types.RegionOfInterest(
        x_offset=sign.box[0],
        y_offset=sign.box[1],
        width=sign.width,
        height=sign.height,
        do_rectify=False,
    )
    return types.SignPrediction(
        track_id=sign.track_id,
        roi=roi,
        label=sign.label,
        class_id=sign.class_id,
        confidence=float(sign.confidence),
        urgent=sign.urgent,
        distance=float(sign.distance),
    )
