"""Trainable weights on disk, as safetensors: loading them runs no code."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from abc_perception.bundle import Bundle
from abc_training.files import replacing
from abc_training.networks import Proposer, build_classifier
from abc_training.recipe import Recipe

SHIPPED_WEIGHTS = Path(__file__).parent / 'weights' / 'driving.safetensors'


def save_weights(networks: nn.Module, path: Path) -> None:
    """Write the proposer's and the classifier's weights into one file."""
    with replacing(path) as stream:
        stream.write(
            save({name: tensor.contiguous() for name, tensor in networks.state_dict().items()})
        )


def load_networks(bundle: Bundle, path: Path = SHIPPED_WEIGHTS) -> nn.ModuleDict:
    """Rebuild the `proposer` and the `classifier` that the bundle was exported from."""
    recipe = Recipe.model_validate(bundle.about['recipe'])
    networks = nn.ModuleDict(
        {
            'proposer': Proposer(recipe.proposer),
            'classifier': build_classifier(recipe.classifier, bundle.hierarchy),
        }
    )
    networks.load_state_dict(load_file(path))
    return networks.eval()
