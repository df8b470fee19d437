"""Scenes that mix a user's signs and hall with drawn old signs, and need no data set."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from abc_perception.arrays import Array, Picture
from abc_perception.sim.artwork.vocabulary import LABELS
from abc_training.data.foreign_signs import foreign_sign
from abc_training.data.lookalikes import distractor
from abc_training.data.scenes import Scene
from abc_training.data.sprites import CLASS_ODDS, Sprite, drawn_sprite
from abc_training.finetuning.artwork import cut_out
from abc_training.finetuning.material import Part

_SMALLEST_CUT_OUT = 20


class MixedSprites:
    """The user's signs, the old signs as the project draws them, and look-alikes."""

    def __init__(
        self,
        part: Part,
        artwork: list[tuple[int, Array]],
        drawn: dict[str, int],
    ) -> None:
        """Cut out the user's signs. `drawn` has a training label for each old sign to draw."""
        own = defaultdict(list)
        for class_id, picture in (*part.crops, *_boxed_signs(part.frames)):
            own[class_id].append(cut_out(picture))
        drawings = defaultdict(list)
        for class_id, sprite in artwork:
            drawings[class_id].append(sprite)
        # One piece of artwork counts as much as all photos of its class.
        self._own = [*own.items(), *drawings.items()]
        self._drawn = list(drawn.items())
        odds = CLASS_ODDS[[LABELS.index(name) for name in drawn]]
        self._odds = odds / max(odds.sum(), 1)

    def __call__(self, rng: np.random.Generator) -> Sprite:
        kind = rng.random()
        if kind < 0.25 and self._own:
            class_id, sprites = self._own[rng.integers(len(self._own))]
            return Sprite(class_id, sprites[rng.integers(len(sprites))])
        if kind < 0.7 and self._drawn:
            return drawn_sprite(*self._drawn[rng.choice(len(self._drawn), p=self._odds)], rng)
        if kind < 0.74:
            return foreign_sign(rng, real=False)
        return distractor(rng)


def _boxed_signs(frames: list[Scene]) -> Iterator[tuple[int, Picture]]:
    for scene in frames:
        for box, class_id in zip(scene.boxes.round().astype(int), scene.labels, strict=True):
            x1, y1, x2, y2 = box.clip(0).tolist()
            picture = scene.picture[y1:y2, x1:x2]
            if class_id >= 0 and picture.size and max(picture.shape[:2]) >= _SMALLEST_CUT_OUT:
                yield int(class_id), picture
