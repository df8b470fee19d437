"""`abc-train`: make model bundles, and the baselines to measure them against."""

from collections.abc import Sequence

from abc_perception.commands.cli import dispatch
from abc_training.commands import baselines, bundle, finetune, lead, paper, reproduce


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command."""
    return dispatch('abc-train', (bundle, finetune, paper, reproduce, baselines, lead), arguments)
