"""The trainer on a GPU."""

import pytest
import torch

from abc_perception.bundle import Bundle
from abc_training.commands.cli import main
from abc_training.engine import loop
from abc_training.paper import task
from abc_training.paper.networks import NETWORKS

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason='needs a CUDA GPU'),
    pytest.mark.filterwarnings('error:The AccumulateGrad'),
]


def paper(tiny, folder, network):
    arguments = [f'{folder}/model', f'--work={folder}', f'--gtsrb={tiny}/gtsrb', '--epochs=3']
    return main(['paper', network, 'gtsrb', *arguments, '--device=cuda'])


def graphs(folder):
    return Bundle.load(folder / 'model').networks


@pytest.mark.parametrize('network', NETWORKS)
def test_replayed_steps_give_the_weights_that_plain_ones_do(tiny, tmp_path, monkeypatch, network):
    assert paper(tiny, tmp_path / 'replayed', network) == 0
    monkeypatch.setattr(task, 'replayed', lambda module, *_: module)
    assert paper(tiny, tmp_path / 'plain', network) == 0
    assert graphs(tmp_path / 'replayed') == graphs(tmp_path / 'plain')


@pytest.mark.parametrize('precision', [torch.bfloat16, torch.float16])
def test_a_resumed_run_gives_the_weights_of_an_unbroken_one(
    tiny, tmp_path, monkeypatch, interrupt_first_epochs, precision
):
    monkeypatch.setattr(loop, 'working_precision', lambda _: precision)
    assert paper(tiny, tmp_path / 'whole', 'hcours') == 0
    interrupt_first_epochs()
    assert [paper(tiny, tmp_path / 'broken', 'hcours') for _ in range(2)] == [130, 0]
    assert graphs(tmp_path / 'broken') == graphs(tmp_path / 'whole')
