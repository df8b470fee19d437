"""Find and name the signs in pictures, folders, videos or bags."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import Any

import cv2

from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_pipeline, pipeline_from
from abc_perception.errors import FrameError, InputError
from abc_perception.frames.sources import read_frames
from abc_perception.results import LevelResult, Sign, Status, blind
from abc_perception.vision.annotation import annotate


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('paths', nargs='+', type=Path, metavar='PATH')
    parser.add_argument('--json', action='store_true', help='print a line of JSON for each frame')
    parser.add_argument(
        '--annotate', type=Path, metavar='FOLDER', help='write pictures to a new folder'
    )
    add_pipeline(parser)


def run(options: Namespace) -> int:
    """Print every frame's result. The exit status is 1 if any frame was bad."""
    pipeline = pipeline_from(options, Bundle.load(options.model))
    if missing := [str(path) for path in options.paths if not path.exists()]:
        raise InputError(f'no such file or folder: {", ".join(missing)}')
    if folder := options.annotate:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f'{folder} is not empty; name a new folder for the pictures')
        folder.mkdir(parents=True, exist_ok=True)

    numbers, status = count(), 0
    for path in options.paths:
        pipeline.forget_tracks()
        for frame in read_frames(path, topic=options.topic):
            number, fault = next(numbers), ''
            try:
                picture = frame.picture()
                levels = list(pipeline.process(picture, time=frame.time, lens=frame.lens))
            except FrameError as error:
                levels, fault, status = blind(Status.BAD_FRAME, pipeline.level_count), str(error), 1
                print(
                    f'error: {fault if frame.name in fault else f"{frame.name}: {fault}"}',
                    file=sys.stderr,
                )
            record = _record(frame.name, levels)
            print(
                json.dumps(record | ({'error': fault} if fault else {}))
                if options.json
                else _text(record)
            )
            if folder and not fault:
                jpeg = cv2.imencode('.jpg', annotate(picture, levels))[1]
                (folder / f'{number:06}-{(frame.file or path).stem}.jpg').write_bytes(
                    jpeg.tobytes()
                )
    return status


def _record(source: str, levels: list[LevelResult]) -> dict[str, Any]:
    views = zip(*(level.signs for level in levels), strict=True)
    return {
        'source': source,
        'status': levels[0].status.name,
        'urgent': levels[0].urgent,
        'signs': [_sign_record(view) for view in views],
    }


def _sign_record(view: tuple[Sign, ...]) -> dict[str, Any]:
    return {
        'box': view[0].box,
        'track_id': view[0].track_id,
        'distance': None if math.isnan(view[0].distance) else view[0].distance,
        'levels': [
            {
                'label': s.label,
                'class_id': s.class_id,
                'confidence': s.confidence,
                'urgent': s.urgent,
            }
            for s in view
        ],
    }


def _text(record: dict[str, Any]) -> str:
    if not record['signs']:
        return f'{record["source"]}: {"no signs" if record["status"] == "OK" else record["status"]}'
    return '\n'.join(
        f'{record["source"]}: {" > ".join(level["label"] for level in sign["levels"])} '
        f'({sign["levels"][-1]["confidence"]:.2f}) at {list(sign["box"])}'
        + (f', {sign["distance"]:.2f} m' if sign['distance'] else '')
        for sign in record['signs']
    )
