"""All the graphs of a bundle that finds signs in frames."""

import numpy as np
import torch
from torch import Tensor

from abc_perception.bundle import PROPOSER, int8_file, stage_file
from abc_training.data.scenes import SceneMaker
from abc_training.export.graphs import export_proposer, export_stages
from abc_training.export.quantisation import quantise_proposer, quantise_stage
from abc_training.models.networks import Proposer
from abc_training.models.skeleton import AbcNetwork


def proposer_graphs(
    proposer: Proposer, scenes: SceneMaker, rng: np.random.Generator
) -> dict[str, bytes]:
    """Return the float and the int8 proposer, both verified."""
    # Mosaics, so that each has the extremes that a whole frame has.
    pictures = [
        np.hstack([scenes.make(rng, halved=True).picture for _ in range(5)]) for _ in range(40)
    ]
    graph = export_proposer(proposer, torch.from_numpy(pictures[0]))
    quantised = quantise_proposer(graph, pictures, reads_patches=proposer.reads_patches)
    return {PROPOSER: graph, int8_file(PROPOSER): quantised}


def classifier_graphs(
    classifier: AbcNetwork, temperatures: list[float], crops: Tensor
) -> dict[str, bytes]:
    """Return each stage, and stage 1 in int8 too, all verified on the crops."""
    graphs, first = export_stages(classifier, temperatures, crops), stage_file(0)
    return graphs | {int8_file(first): quantise_stage(graphs[first], crops.numpy())}
