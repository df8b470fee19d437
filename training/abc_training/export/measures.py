"""The figures that a bundle's manifest records about itself."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from abc_perception.bundle import Bundle
from abc_perception.evaluation.labels.truth import TrueSign
from abc_perception.evaluation.observation import Observation
from abc_perception.evaluation.offline import answered
from abc_perception.evaluation.scoring import score
from abc_perception.frames.sources import Frame
from abc_perception.pipeline import Pipeline
from abc_perception.vision.proposer import pyramid
from abc_training.scratch.material import Split


def validation_scores(bundle: Bundle, split: Split) -> dict[str, Any]:
    """Score the exported bundle as `abc-perception evaluate` does. Test sets play no part."""
    labels = bundle.hierarchy.levels[-1].labels
    photos = (
        Observation('', None, Frame('', 0, file=photo.path), [TrueSign(labels[photo.class_id])])
        for photo in split.photos
    )
    frames = (
        Observation(
            '',
            None,
            Frame('', 0, file=frame.path),
            [
                TrueSign(labels[i], tuple(box))
                for i, box in zip(frame.class_ids, frame.boxes.tolist(), strict=True)
            ],
        )
        for frame in split.frames
    )

    def figures(observations: Iterable[Observation], *, crops: bool) -> dict[str, Any]:
        accuracy = score(answered(observations, Pipeline(bundle, crops=crops)), bundle.hierarchy)[
            'accuracy'
        ]
        return {
            key: accuracy[key] for key in ('urgent_recall', 'sign_recall', 'false_frames', 'levels')
        }

    return {
        'gtsrb_validation': figures(photos, crops=True),
        'gtsdb_validation': figures(frames, crops=False),
    }


def multiply_adds(network: nn.Module, example: torch.Tensor) -> int:
    """Count the multiply-adds of one forward pass."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network(example)
    return int(counter.get_total_flops()) // 2


def costs(proposer: nn.Module, stages: Iterable[nn.Module], crop_size: int) -> dict[str, int]:
    """Count the proposer's multiply-adds for a 640x480 frame, and each stage's for one crop."""
    scales = pyramid(torch.zeros(480, 640, 3, dtype=torch.uint8).numpy())
    searching = sum(multiply_adds(proposer, torch.from_numpy(p)[None]) for _, p in scales)
    return {'proposer_640x480': searching} | stage_costs(stages, crop_size)


def stage_costs(stages: Iterable[nn.Module], crop_size: int) -> dict[str, int]:
    """Count each stage's multiply-adds for one crop."""
    counts, features = {}, torch.zeros(1, crop_size, crop_size, 3)
    for number, stage in enumerate(stages, 1):
        counts[f'stage{number}_per_crop'] = multiply_adds(stage, features)
        features = stage(features)[1].detach()
    return counts
