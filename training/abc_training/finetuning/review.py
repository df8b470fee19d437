"""Compare a tuned model with its base, and name what it didn't learn and what it lost."""

from collections.abc import Collection, Iterator, Sequence

from abc_perception.bundle import Bundle
from abc_training.data.scenes import Scene
from abc_training.finetuning.comparison import (
    FALSE_FRAMES,
    IGNORED,
    Scores,
    false_brake_scores,
    held_out_scores,
    pooled,
    scene_scores,
    table,
)
from abc_training.finetuning.material import Material
from abc_training.models.adaptation import kept_classes

_LEARNT, _LEARNT_IN_COMPOSED_SCENES, _UNLEARNT = 0.7, 0.4, 0.9
"""The least shares of a taught class that are named, and of a false sign's frames without it."""
_LOSS, _LOSS_IN_COMPOSED_SCENES = (2, 0.1), (4, 0.25)
"""The pictures, and the share of those that it had right, that a worse class has both lost."""


class Review:
    """Scores both models on the held-out pictures and on composed scenes."""

    def __init__(
        self, base: Bundle, tuned: Bundle, material: Material, composed: Sequence[Scene]
    ) -> None:
        hierarchy, labels = tuned.hierarchy, tuned.hierarchy.levels[-1].labels
        self._old = {labels[i] for i in kept_classes(base.hierarchy, hierarchy)}
        self._taught = {labels[i] for i in material.taught_classes()}
        self.held_out = [held_out_scores(b, material.held_out, hierarchy) for b in (base, tuned)]
        self._composed = [scene_scores(b, composed, hierarchy) for b in (base, tuned)]
        false_brakes = material.training.false_brakes + material.held_out.false_brakes
        self._false_signs = false_brake_scores(tuned, false_brakes)[IGNORED]
        self._unscored = self._taught - {row.rpartition(': ')[0] for row in self.held_out[1]}

    def text(self) -> str:
        """Return the tables."""
        untaught = self._old - self._taught
        composed = (pooled(scores, untaught, 'other signs') for scores in self._composed)
        parts = [table('Your held-out pictures', *self.held_out)] if self.held_out[1] else []
        parts += [table('Composed scenes (no evidence about real signs)', *composed)]
        if self._unscored:
            parts += [f'No real picture was there to check: {", ".join(sorted(self._unscored))}']
        return '\n'.join(parts)

    def shortcomings(self) -> list[str]:
        """Return a line for each reason not to race with the tuned model."""
        lines = [
            *_not_learnt(self.held_out[1], self._taught, _LEARNT, 'held-out pictures'),
            *_not_learnt(
                self._composed[1], self._unscored, _LEARNT_IN_COMPOSED_SCENES, 'composed scenes'
            ),
            *_worse(self.held_out, _LOSS, 'held-out pictures'),
            *_worse(self._composed, _LOSS_IN_COMPOSED_SCENES, 'composed scenes'),
        ]
        ignored, total = self._false_signs.hits, self._false_signs.total
        if ignored < _UNLEARNT * total:
            lines += [
                f'Not learnt: the false sign is still found {total - ignored} of {total} times'
            ]
        return lines


def _not_learnt(scores: Scores, labels: Collection[str], least: float, where: str) -> Iterator[str]:
    for row, share in scores.items():
        if row.rpartition(': ')[0] in labels and share.hits < least * share.total:
            yield f'Not learnt: {row} {share.hits} of {share.total} times in {where}'


def _worse(scores: Sequence[Scores], loss: tuple[int, float], where: str) -> Iterator[str]:
    for row, share in scores[1].items():
        before, after = scores[0][row].hits, share.hits
        lost = after - before if row == FALSE_FRAMES else before - after
        if lost >= max(loss[0], loss[1] * before):
            yield f'Worse: {row} {after} times in {where}, where it was {before}'
