"""Turn a folder of frames or a video into a ROS 2 bag, with its labels as ground truth."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from abc_perception.arrays import Picture
from abc_perception.bundle import Bundle
from abc_perception.commands.options import add_labels, add_model, input_from, positive
from abc_perception.evaluation.inputs import Input
from abc_perception.evaluation.labels.truth import TrueSign, label_paths, normalise_label
from abc_perception.frames.bags.types import message_classes
from abc_perception.frames.bags.writer import BagWriter
from abc_perception.frames.sources import Frame
from abc_perception.results import LevelResult, Sign
from abc_perception.wire.messages import to_message
from abc_perception.wire.stamps import NANOSECONDS
from abc_perception.wire.topics import TRUTH_TOPIC

_START = NANOSECONDS
"""The first stamp. Zero would read as "no stamp"."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('path', type=Path, metavar='SOURCE')
    parser.add_argument('bag', type=Path, metavar='BAG', help='a folder that does not exist yet')
    parser.add_argument(
        '--rate', default=30, type=positive, help='frames a second, for pictures (default: 30)'
    )
    parser.add_argument('--raw', action='store_true', help='store bgr8 images, not compressed ones')
    add_labels(parser)
    add_model(parser)


def run(options: Namespace) -> int:
    """Write the bag. If that fails, no part of it is left."""
    source = input_from(options, Bundle.load(options.model).hierarchy)
    bag = BagWriter(options.bag)
    try:
        with bag:
            count = _write(bag, source, options.rate, raw=options.raw)
    except BaseException:
        shutil.rmtree(options.bag)
        raise
    print(
        f'Wrote {count} frames to {options.bag}',
        *(f'Note: {note}' for note in source.notes),
        sep='\n',
    )
    return 0


def _write(bag: BagWriter, source: Input, rate: int, *, raw: bool) -> int:
    types, known, depth = (
        message_classes(),
        label_paths(source.hierarchy),
        len(source.hierarchy.levels),
    )

    def as_sign(true: TrueSign, size: tuple[int, int]) -> Sign:
        meaning = known[normalise_label(true.label)]
        box = true.in_pixels(size).box or (0, 0, 0, 0)
        x1, y1, x2, y2 = np.rint(box).clip(0, size * 2).astype(int).tolist()
        return Sign(true.label, meaning.class_id, 1, meaning.urgent, (x1, y1, x2, y2))

    count = 0
    for count, observation in enumerate(source.observations(), 1):
        assert observation.frame
        seconds = (count - 1) / rate if observation.time is None else observation.time
        time = _START + round(seconds * NANOSECONDS)
        header = types.Header(types.Time(*divmod(time, NANOSECONDS)), 'camera')
        picture = observation.frame.picture()
        height, width = picture.shape[:2]
        if raw:
            bag.write(
                '/camera/image_raw',
                time,
                types.Image(header, height, width, 'bgr8', 0, 3 * width, picture.ravel()),
            )
        else:
            message = types.CompressedImage(header, *_compressed(observation.frame, picture))
            bag.write('/camera/image_raw/compressed', time, message)
        if observation.truth is not None:
            signs = tuple(as_sign(sign, (width, height)) for sign in observation.truth)
            truth = LevelResult(depth, depth, signs, (width, height))
            bag.write(f'/{TRUTH_TOPIC}', time, to_message(types, truth, header, count))
    return count


def _compressed(frame: Frame, picture: Picture) -> tuple[str, Any]:
    """Lose nothing, so that the bag gives the same results as its source."""
    if frame.file and frame.file.suffix.lower() in ('.jpg', '.jpeg'):
        return 'bgr8; jpeg compressed bgr8', np.fromfile(frame.file, np.uint8)
    return 'bgr8; png compressed bgr8', cv2.imencode('.png', picture)[1].ravel()
