"""`abc-train`: make model bundles, and the baselines to measure them against."""

from collections.abc import Sequence

from abc_perception.cli import dispatch
from abc_training.commands import baselines, bundle, finetune, lead, paper, reproduce


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command."""
    modules = (bundle, finetune, paper, reproduce, baselines, lead)
    commands = {module.__name__.rpartition('.')[2]: module for module in modules}
    return dispatch('abc-train', commands, arguments)
