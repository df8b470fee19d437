"""The steps from a trained bundle and a user's material to a new bundle."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from abc_perception.bundle import PROPOSER, Bundle
from abc_perception.hierarchy import Hierarchy
from abc_perception.pipeline import Pipeline
from abc_perception.vision.boxes import intersections, sizes
from abc_perception.vision.crops import cut_crops, resize_crop
from abc_perception.vision.runtime import Network
from abc_training.data.backdrops import Backdrops, drawn_clutter
from abc_training.data.crop_sets import CROP_MARGIN, Crops
from abc_training.data.labels import AMBIGUOUS, FOREIGN, vocabulary_names
from abc_training.data.scenes import SIDE, Scene, SceneMaker
from abc_training.engine.files import fingerprint
from abc_training.engine.loop import fit
from abc_training.export.measures import costs
from abc_training.export.networks import classifier_graphs, proposer_graphs
from abc_training.finetuning.comparison import signs_in
from abc_training.finetuning.material import Material, Part
from abc_training.finetuning.recipe import FinetuneRecipe
from abc_training.finetuning.rehearsal import MixedSprites
from abc_training.finetuning.task import FinetuneTask
from abc_training.models.adaptation import Adapted, adapt_heads, kept_classes
from abc_training.models.networks import Proposer
from abc_training.models.skeleton import AbcNetwork
from abc_training.tasks.mining import STORED_SIZE, mine
from abc_training.tasks.proposer import ProposerTask

_DRAWN_BACKDROPS = 150
_GREY_SHARE = 0.08
_SMALLEST_LEGIBLE = 14


class Finetuning:
    """One recipe on one set of material. Checkpoints are named after all they depend on."""

    def __init__(
        self, base: Bundle, hierarchy: Hierarchy, material: Material, recipe: FinetuneRecipe
    ) -> None:
        """Prepare the scenes to train on."""
        self._base, self._hierarchy, self._recipe = base, hierarchy, recipe
        self._kept = kept_classes(base.hierarchy, hierarchy)
        frames = with_unlabelled_signs(material.training.frames, Pipeline(base))
        self._part = part = replace(material.training, frames=frames)
        # A dropped class that was urgent must be unlearnt, or it would still brake the car.
        was_urgent = base.hierarchy.levels[-1].urgent
        old_classes = {old: FOREIGN for old, urgent in enumerate(was_urgent) if urgent}
        old_classes |= {old: new for new, old in self._kept.items()}
        names = vocabulary_names(base.hierarchy)
        drawn = {names[old]: label for old, label in old_classes.items()}
        clutter = drawn_clutter(self._rng(0), _DRAWN_BACKDROPS, SIDE)
        self.scenes = SceneMaker(
            frames + part.empty,
            Backdrops(clutter + [scene.picture for scene in part.empty[::4]]),
            MixedSprites(part, material.artwork, drawn),
            0 if base.needs_colour else _GREY_SHARE,
        )
        self._inputs = material.digest(), hierarchy.spec, base.about, recipe.seed

    def train(self, networks: nn.ModuleDict, work: Path, device: torch.device) -> Bundle:
        """Adapt copies of the base's trainable networks, and return the verified bundle."""
        base, size = self._base, self._base.preprocessing.crop_size
        assert isinstance(networks['classifier'], AbcNetwork)
        start = adapt_heads(networks['classifier'], base.hierarchy, self._hierarchy)
        assert isinstance(networks['proposer'], Proposer)
        proposer = self._adapt_proposer(networks['proposer'], work, device)
        graphs = proposer_graphs(proposer, self.scenes, self._rng(2))
        classifier = self._adapt_classifier(start, graphs[PROPOSER], work, device)

        # Distillation keeps the logits' scale, and so the base's calibration on real signs.
        temperatures = [base.about['temperatures'][origin] for origin in start.origins]
        rng = self._rng(4)
        sampling = self._recipe.mining.model_copy(update={'scenes': 60, 'empty_scenes': 0})
        samples = mine(
            Network(graphs[PROPOSER]), replace(self.scenes, roads=[]), sampling, rng, size=size
        )
        stages = classifier_graphs(classifier, temperatures, samples.pixels)
        about = {
            'finetuning': self._recipe.model_dump(mode='json'),
            'base_recipe': base.about['recipe'],
            'temperatures': temperatures,
            'multiply_adds': costs(proposer, classifier.stages, size),
            'data_credits': base.about['data_credits'],
        }
        return replace(base, hierarchy=self._hierarchy, networks=graphs | stages, about=about)

    def _adapt_proposer(self, base: Proposer, work: Path, device: torch.device) -> Proposer:
        recipe, network = self._recipe, deepcopy(base)

        def task() -> ProposerTask:
            return ProposerTask(
                self.scenes,
                self.scenes,
                self._rng(1),
                device,
                scenes=recipe.scenes,
                batch_size=recipe.proposer.batch_size,
                teacher=deepcopy(base).to(device),
            )

        checkpoint = (
            work / f'proposer-{fingerprint(self._inputs, recipe.scenes, recipe.proposer)}.pt'
        )
        fit(network, task, recipe.proposer, checkpoint=checkpoint, seed=recipe.seed, device=device)
        return network

    def _adapt_classifier(
        self, start: Adapted, proposer: bytes, work: Path, device: torch.device
    ) -> AbcNetwork:
        recipe, network = self._recipe, deepcopy(start.network)

        def task() -> FinetuneTask:
            mined = mine(
                Network(proposer), self.scenes, recipe.mining, self._rng(3), size=STORED_SIZE
            )
            return FinetuneTask(
                _own_crops(self._part).to(device),
                mined.to(device),
                start,
                old_classes=list(self._kept),
                recipe=recipe,
                hierarchy=self._hierarchy,
                crop_size=self._base.preprocessing.crop_size,
            )

        checkpoint = work / f'classifier-{fingerprint(self._inputs, recipe)}.pt'
        plan = recipe.classifier
        fit(network, task, plan, checkpoint=checkpoint, seed=recipe.seed, device=device)
        return network

    def _rng(self, step: int) -> np.random.Generator:
        return np.random.default_rng([self._recipe.seed, step])


def with_unlabelled_signs(scenes: list[Scene], base: Pipeline) -> list[Scene]:
    """Keep old signs that nobody labelled from being taught as background."""
    completed = []
    for scene, signs in zip(scenes, signs_in(base, (s.picture for s in scenes)), strict=True):
        seen = np.array([sign.box for sign in signs]).reshape(-1, 4)
        unlabelled = seen[~intersections(seen, scene.boxes).any(axis=1)]
        boxes = np.vstack([scene.boxes, unlabelled]).astype(np.float32)
        labels = np.append(scene.labels, np.full(len(unlabelled), AMBIGUOUS))
        completed.append(Scene(scene.picture, boxes, labels))
    return completed


def _own_crops(part: Part) -> Crops:
    """Return the user's crops, and one of each labelled box, whether it is proposed or not."""
    pixels = [resize_crop(crop, STORED_SIZE) for _, crop in part.crops]
    labels = [class_id for class_id, _ in part.crops]
    for scene in part.frames:
        rows = (scene.labels >= 0) & (sizes(scene.boxes).max(axis=1) >= _SMALLEST_LEGIBLE)
        boxes = scene.boxes[rows].tolist()
        pixels += list(cut_crops(scene.picture, boxes, size=STORED_SIZE, margin=CROP_MARGIN))
        labels += scene.labels[rows].tolist()
    stack = np.array(pixels, np.uint8).reshape(-1, STORED_SIZE, STORED_SIZE, 3)
    return Crops(torch.from_numpy(stack), torch.tensor(labels, dtype=torch.long))
