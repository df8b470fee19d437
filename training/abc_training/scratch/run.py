"""The steps from data sets to networks. Each keeps its result, so that a run can resume."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import nn

from abc_perception.bundle import PROPOSER, Bundle, Preprocessing, int8_file
from abc_perception.hierarchy import Hierarchy
from abc_perception.vision.runtime import Network
from abc_training.data.credits import CREDITS
from abc_training.data.crop_sets import CROP_MARGIN, Crops
from abc_training.engine import ranks
from abc_training.engine.files import fingerprint, replacing
from abc_training.engine.loop import fit
from abc_training.engine.sections import Section
from abc_training.export.measures import costs
from abc_training.export.networks import classifier_graphs, proposer_graphs
from abc_training.models.networks import Proposer, build_classifier
from abc_training.models.skeleton import AbcNetwork
from abc_training.scratch.material import Split, load_splits
from abc_training.scratch.recipe import Recipe
from abc_training.scratch.start import Start
from abc_training.tasks.calibration import fit_temperature
from abc_training.tasks.classifier import ClassifierTask, labelled_logits, predict
from abc_training.tasks.mining import SMALL_FRAME, STORED_SIZE, MiningRecipe, mine
from abc_training.tasks.proposer import ProposerTask


class Run:
    """One recipe on one set of data.

    A step's file in `work` is named after all that it depends on. So a changed recipe repeats only
    the steps that it affects, and neither resumes from nor overwrites another recipe's results.
    """

    def __init__(
        self,
        recipe: Recipe,
        hierarchy: Hierarchy,
        folders: Mapping[str, Path],
        work: Path,
        device: torch.device,
        start: Start | None = None,
    ) -> None:
        self._start, self._credits = start, [CREDITS[name] for name in folders]
        self._recipe, self._hierarchy, self._work, self._device = recipe, hierarchy, work, device
        self.training, self.validation = load_splits(folders, recipe, hierarchy)

    def train(self) -> tuple[Bundle, nn.Module]:
        """Return the verified bundle, and both trainable networks in one module."""
        proposer = self._train_proposer()
        rng = self._rng(2)
        graphs = proposer_graphs(proposer, self.validation.scenes, rng)
        proposer_graph = graphs[int8_file(PROPOSER)]

        held_out = self._validation_crops(proposer_graph)
        classifier = self._train_classifier(proposer_graph, held_out)
        levels = predict(classifier, held_out.pixels)
        pairs = labelled_logits(levels, held_out.labels, self._hierarchy)
        temperatures = [fit_temperature(logits, truth) for logits, truth in pairs]
        stages = classifier_graphs(
            classifier, temperatures, held_out.pixels[:: len(levels[0]) // 1000 + 1]
        )

        bundle = Bundle(
            self._hierarchy,
            Preprocessing(
                self._recipe.classifier.crop_size,
                CROP_MARGIN,
                SMALL_FRAME,
                self._recipe.needs_colour,
            ),
            self._recipe.thresholds,
            rejects_background=True,
            networks=graphs | stages,
            about={
                'recipe': self._recipe.model_dump(mode='json'),
                'temperatures': temperatures,
                'multiply_adds': costs(
                    proposer, classifier.stages, self._recipe.classifier.crop_size
                ),
                'data_credits': self._credits,
                'earlier_rounds': self._start.rounds if self._start else [],
            },
        )
        return bundle, nn.ModuleDict({'proposer': proposer, 'classifier': classifier})

    def _train_proposer(self) -> Proposer:
        recipe, seed, device = self._recipe.proposer, self._recipe.seed, self._device

        def task() -> ProposerTask:
            rng = self._rng(0)
            return ProposerTask(
                self.training.scenes,
                self.validation.scenes,
                rng,
                device,
                scenes=recipe.scenes,
                batch_size=recipe.schedule.batch_size,
            )

        torch.manual_seed(seed)
        network = Proposer(recipe)
        if self._start:
            self._start.seed_proposer(network)
        checkpoint = self._file('proposer', recipe).with_suffix('.pt')
        fit(network, task, recipe.schedule, checkpoint=checkpoint, seed=seed, device=device)
        return network

    def _train_classifier(self, proposer: bytes, held_out: Crops) -> AbcNetwork:
        recipe, seed, device = self._recipe.classifier, self._recipe.seed, self._device

        def task() -> ClassifierTask:
            mined = self._mined(
                'training', self.training, proposer, self._recipe.mining, STORED_SIZE
            )
            photos = self.training.photo_crops(STORED_SIZE, varied=True)
            return ClassifierTask(
                photos.to(device), mined.to(device), held_out.to(device), recipe, self._hierarchy
            )

        torch.manual_seed(seed)
        network = build_classifier(recipe, self._hierarchy)
        if self._start:
            self._start.seed_classifier(network, self._hierarchy)
        name = self._file('classifier', self._recipe.proposer, self._recipe.mining, recipe)
        checkpoint = name.with_suffix('.pt')
        fit(network, task, recipe.schedule, checkpoint=checkpoint, seed=seed, device=device)
        return network

    def _validation_crops(self, proposer: bytes) -> Crops:
        """Return real pictures only: held-out photos, and the candidates in held-out frames."""
        size = self._recipe.classifier.crop_size
        roads_only = self._recipe.mining.model_copy(
            update={'scenes': 0, 'empty_scenes': 0, 'photo_passes': 0}
        )
        mined = self._mined(f'validation{size}', self.validation, proposer, roads_only, size)
        return self.validation.photo_crops(size, varied=False) + mined

    def _mined(
        self, name: str, split: Split, proposer: bytes, recipe: MiningRecipe, size: int
    ) -> Crops:
        path = self._file(f'mined-{name}', self._recipe.proposer, recipe).with_suffix('.npz')
        if path.exists():
            with np.load(path) as saved:
                return Crops(**{name: torch.from_numpy(part) for name, part in saved.items()})
        judge = self._start.bundle if self._start and split is self.training else None
        crops = mine(Network(proposer), split.scenes, recipe, self._rng(1), size=size, judge=judge)
        if ranks.leads():
            with replacing(path) as stream:
                np.savez(stream, **{name: part.numpy() for name, part in vars(crops).items()})
        return crops

    def _rng(self, step: int) -> np.random.Generator:
        """Each round of training gets scenes of its own."""
        rounds = len(self._start.rounds) if self._start else 0
        return np.random.default_rng([self._recipe.seed, step, rounds])

    def _file(self, step: str, *sections: Section) -> Path:
        data = [(photo.class_id, photo.path.stem) for photo in self.training.photos]
        sizes = len(self.training.frames), len(self.training.tiles) + len(self.training.shops)
        settings = [section.model_dump_json(exclude_defaults=True) for section in sections]
        settings += [str(self._recipe.grey_share)] if self._recipe.grey_share else []
        settings += [self._start.digest] if self._start else []
        mark = fingerprint(self._recipe.seed, self._hierarchy.spec, data, sizes, settings)
        return self._work / f'{step}-{mark}'
