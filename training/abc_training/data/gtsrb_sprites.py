"""What is pasted into the shipped model's scenes: GTSRB's signs, drawn ones and look-alikes."""

import cv2
import numpy as np

from abc_perception.arrays import Array
from abc_perception.evaluation.datasets.gtsrb import SignPhoto
from abc_perception.frames.decoding import read_picture
from abc_perception.hierarchy import Hierarchy
from abc_perception.sim.artwork import signs
from abc_perception.sim.artwork.canvas import Canvas
from abc_training.data.labels import BACKGROUND, FOREIGN
from abc_training.data.lookalikes import any_style, distractor, foreign_sign

_SMALLEST_CUT_OUT = 36


class GtsrbSprites:
    """Each urgent class comes five times as often as any other."""

    def __init__(self, photos: list[SignPhoto], hierarchy: Hierarchy) -> None:
        """Cut the signs out of the larger photos."""
        self._cut_outs: dict[int, list[Array]] = {}
        for photo in photos:
            if photo.box[2] - photo.box[0] >= _SMALLEST_CUT_OUT:
                self._cut_outs.setdefault(photo.class_id, []).append(_cut_out(photo))
        odds = np.where(hierarchy.levels[-1].urgent, 5.0, 1.0)
        self._class_odds = odds / odds.sum()

    def __call__(self, rng: np.random.Generator) -> tuple[int, Array]:
        """Pick a label and its sprite."""
        kind = rng.random()
        if kind < 0.27:
            return BACKGROUND, distractor(rng)
        if kind < 0.32:
            return FOREIGN, foreign_sign(rng)
        class_id = int(rng.choice(len(self._class_odds), p=self._class_odds))
        if kind < 0.63 and (cut_outs := self._cut_outs.get(class_id)):
            return class_id, cut_outs[rng.integers(len(cut_outs))]
        return class_id, signs.draw_sign(class_id, any_style(rng), 96)


def _cut_out(photo: SignPhoto) -> Array:
    """Mask the sign by its class's outline, and expose it evenly."""
    x1, y1, x2, y2 = photo.box
    sign = cv2.resize(
        read_picture(photo.path)[y1:y2, x1:x2], (64, 64), interpolation=cv2.INTER_AREA
    )
    mask = Canvas(64)
    mask.fill(signs.outline(photo.class_id) * 0.97, (255, 255, 255))
    gain = min(230 / (float(sign[20:44, 16:48].max()) + 1), 4)
    exposed = cv2.cvtColor(cv2.convertScaleAbs(sign, alpha=gain), cv2.COLOR_BGR2BGRA)
    return cv2.multiply(exposed, mask.pixels, scale=1 / 255)
