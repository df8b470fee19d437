"""Time the pipeline and its baselines on this machine.

Things that are compared take turns frame by frame, so that a change in the machine's speed
affects them alike and their ratio holds.
"""

import gc
import os
import platform
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.bundle import stage_file
from abc_perception.evaluation.latency import percentiles
from abc_perception.pipeline import Pipeline
from abc_perception.sim.artwork.signs import draw_sign
from abc_perception.sim.still_frames import crowded_frame
from abc_perception.vision.runtime import Network

VGA, FULL_HD = (640, 480), (1920, 1080)
DETECTOR_FILE, ONE_PIECE_FILE = 'ssdlite320.onnx', 'one_piece.onnx'
_FEW_SIGNS = 3


@dataclass(frozen=True)
class Baselines:
    """The networks that `abc-train baselines` writes."""

    detector: Network
    one_piece: Network


def hardware() -> dict[str, Any]:
    """Name the board and the libraries."""
    board, cpu_info = Path('/proc/device-tree/model'), Path('/proc/cpuinfo')
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    facts = {
        key.strip(): value.strip() for key, _, value in (line.partition(':') for line in lines)
    }
    name = facts.get('model name', platform.processor())
    return {
        'name': board.read_text().strip('\0') if board.exists() else name,
        'cpu_family': facts.get('cpu family'),
        'architecture': platform.machine(),
        'cores': os.cpu_count(),
        'python': platform.python_version(),
        'opencv': cv2.__version__,
        'onnxruntime': version(packages_distributions()['onnxruntime'][0]),
    }


def time_frames(
    pipeline: Pipeline, frames: Sequence[Picture], runs: int, baselines: Baselines | None
) -> dict[str, Any]:
    """Time each level at 640x480, and level 1 at 1080p and on a frame full of signs."""
    small, large = (
        [cv2.resize(f, size, interpolation=cv2.INTER_AREA) for f in frames]
        for size in (VGA, FULL_HD)
    )
    crowd, detector_input = crowded_frame(), np.zeros((1, 3, 320, 320), np.float32)
    times: dict[str, list[float]] = defaultdict(list)
    pipeline.warm_up()
    gc.freeze()  # As in the node.
    for run in range(-len(frames) // 4, runs):
        if run == 0:
            times.clear()
        index, start = run % len(frames), time.perf_counter()
        for result in pipeline.process(small[index], time=run / 30):
            times[f'level{result.level}'].append(_since(start))
        if len(result.signs) <= _FEW_SIGNS:
            times['level1_up_to_3_signs'].append(times['level1'][-1])
        if result.signs:
            times['lead_with_signs'].append(times[f'level{result.level}'][-1] - times['level1'][-1])
        if baselines:
            times['ssdlite320'].append(_timed(lambda: baselines.detector(detector_input)))
        if run % 5 == 0:
            for name, frame in (
                ('level1_1080p', large[run // 5 % len(frames)]),
                ('level1_crowded', crowd),
            ):
                times[name].append(_timed(lambda frame=frame: next(pipeline.process(frame))))  # type: ignore[misc]
    # The other work above leaves the caches cold. This is level 1 with the machine to itself.
    for run in range(runs):
        start = time.perf_counter()
        signs = next(pipeline.process(small[run % len(frames)], time=run / 30)).signs
        if len(signs) <= _FEW_SIGNS:
            times['level1_alone_up_to_3_signs'].append(_since(start))
    return {name: percentiles(values) for name, values in times.items()}


def time_classifier(
    pipeline: Pipeline, load: Callable[[bytes], Network], runs: int, baselines: Baselines | None
) -> dict[str, Any]:
    """Time the stages on one crop, one by one and in one piece."""
    bundle = pipeline.bundle
    stages = [load(bundle.networks[stage_file(index)]) for index in range(pipeline.level_count)]
    size = bundle.preprocessing.crop_size
    crop = np.ascontiguousarray(draw_sign(0, size=size)[None, ..., :3])
    times: dict[str, list[float]] = defaultdict(list)
    for run in range(-20, runs):
        if run == 0:
            times.clear()
        features: Array = crop
        marks = [time.perf_counter()]
        for stage in stages:
            features = stage(features)[-1]
            marks.append(time.perf_counter())
        for number, seconds in enumerate(np.diff(marks).tolist(), 1):
            times[f'stage{number}'].append(seconds * 1000)
        times['all_stages'].append((marks[-1] - marks[0]) * 1000)
        if baselines:
            times['one_piece'].append(_timed(lambda: baselines.one_piece(crop)))
    return {name: percentiles(values) for name, values in times.items()}


def ratios(times: dict[str, Any]) -> dict[str, float]:
    """Return the comparisons that this run's times allow."""
    pairs = {
        'detector_to_level1': (('ssdlite320', 'p50'), ('level1', 'p50')),
        'level1_p99_to_median': (('level1_up_to_3_signs', 'p99'), ('level1_up_to_3_signs', 'p50')),
        'level1_alone_p99_to_median': (
            ('level1_alone_up_to_3_signs', 'p99'),
            ('level1_alone_up_to_3_signs', 'p50'),
        ),
        'level1_with_100_signs_to_median': (('level1_crowded', 'p50'), ('level1', 'p50')),
        '1080p_to_640x480': (('level1_1080p', 'p50'), ('level1', 'p50')),
        'stage1_to_all_stages': (('stage1', 'p50'), ('all_stages', 'p50')),
        'stages_to_one_piece': (('all_stages', 'p50'), ('one_piece', 'p50')),
    }
    return {
        name: round(times[a][p] / times[b][q], 3)
        for name, ((a, p), (b, q)) in pairs.items()
        if a in times and b in times
    }


def _since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return _since(start)
