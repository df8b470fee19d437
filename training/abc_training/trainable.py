"""Trainable weights on disk, as safetensors: loading them runs no code."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from abc_perception.bundle import Bundle
from abc_perception.errors import InputError
from abc_training.engine.files import new_folder
from abc_training.models.networks import Proposer, build_classifier
from abc_training.models.recipes import ClassifierRecipe, ProposerRecipe

WEIGHTS = 'weights.safetensors'
SHIPPED_WEIGHTS = Path(__file__).parent / 'weights' / 'driving.safetensors'


def save_trainable(bundle: Bundle, networks: nn.Module, out: Path) -> None:
    """Write a bundle into a new folder, with the proposer's and the classifier's weights in it."""
    weights = {name: tensor.contiguous() for name, tensor in networks.state_dict().items()}
    with new_folder(out) as folder:
        bundle.save(folder)
        (folder / WEIGHTS).write_bytes(save(weights))


def load_networks(bundle: Bundle, folder: str = '') -> nn.ModuleDict:
    """Rebuild the `proposer` and the `classifier` of the bundle in `folder`, or the shipped one."""
    path = Path(folder).expanduser() / WEIGHTS if folder else SHIPPED_WEIGHTS
    if not path.is_file() or 'recipe' not in bundle.about:
        raise InputError(
            f'{folder} has no trainable weights. Start from the shipped model or one from '
            '`abc-train bundle`, and give all of your material at once'
        )
    recipe = bundle.about['recipe']
    networks = nn.ModuleDict(
        {
            'proposer': Proposer(ProposerRecipe(**recipe['proposer'])),
            'classifier': build_classifier(
                ClassifierRecipe(**recipe['classifier']), bundle.hierarchy
            ),
        }
    )
    try:
        networks.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or another model's: {error}") from error
    return networks.eval()
