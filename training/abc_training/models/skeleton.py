"""The ABC skeleton (Kim et al.): any stack of stages, each with an exit for one level."""

from collections.abc import Sequence

from torch import Tensor, nn


class Stage(nn.Module):
    """A piece of trunk, and the exit that classifies one level from it."""

    def __init__(
        self,
        trunk: nn.Module,
        branch: nn.Module,
        head: nn.Module,
        feedback: nn.Module | None,
        locator: nn.Module | None = None,
    ) -> None:
        """Join the parts.

        `branch` turns the trunk's output x into classification features H(x), and `head` turns
        those into logits. With `feedback`, which brings H(x) to the trunk's shape, the next stage
        gets x + H(x): the paper's Classification Feature Feedback. A `locator` reads from x how the
        sign's true box differs from the one that was cropped.
        """
        super().__init__()
        self.trunk, self.branch, self.head, self.feedback = trunk, branch, head, feedback
        self.locator = locator

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        """Return this level's logits, the locator's offsets if any, and the next stage's input."""
        features = self.trunk(features)
        classification = self.branch(features)
        offsets = [self.locator(features)] if self.locator else []
        if self.feedback is not None:
            features = features + self.feedback(classification)
        return self.head(classification), *offsets, features


class AbcNetwork(nn.Module):
    """Stages from the coarsest level to the finest."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        super().__init__()
        self.stages = nn.ModuleList(stages)

    def forward(
        self, features: Tensor, signs: int | None = None, *, locate: bool = False
    ) -> list[Tensor]:
        """Return the logits of each level, and with `locate`, any locator's offsets after them.

        Only the first `signs` rows go on past level 1.
        """
        levels, offsets = [], []
        for stage in self.stages:
            logits, *located, features = stage(features)
            features = features[:signs]
            levels.append(logits)
            offsets += located
        return levels + offsets if locate else levels
