import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from ruamel.yaml import YAML
from torch import nn
from torchvision.datasets import CIFAR10
from torchvision.datasets.utils import calculate_md5

from abc_perception.bundle import Bundle
from abc_perception.commands.cli import main as perception
from abc_perception.errors import InputError
from abc_perception.pipeline import Pipeline
from abc_training.commands.cli import main
from abc_training.engine import loop
from abc_training.engine.sections import read_section
from abc_training.paper.datasets import hierarchy_of, load_data_set
from abc_training.paper.experiment import Experiment
from abc_training.paper.grid import grid
from abc_training.paper.networks import NETWORKS, build_network
from abc_training.paper.recipe import PAPER_RECIPE, PaperRecipe, Plan
from abc_training.paper.results import Results
from abc_training.paper.tables import tables, verdict
from abc_training.paper.task import shift_and_flip

RECIPE = read_section(PaperRecipe, PAPER_RECIPE)
DOCS = Path(__file__).parents[3] / 'docs'


@pytest.fixture(scope='module')
def options(tiny, tmp_path_factory):
    """A tiny recipe, and CIFAR look-alikes in which each class has a colour."""
    root, rng = tmp_path_factory.mktemp('paper'), np.random.default_rng(0)
    recipe = RECIPE.model_dump() | {'batch_size': 32, 'full_width_epochs': 1}
    sizes = {'cnn': {'width': 4, 'epochs': 1}, 'resnet': {'width': 4, 'epochs': 1}}
    recipe['presets'] = {'small': sizes, 'paper': {family: {'width': 8} for family in sizes}}
    YAML(typ='safe').dump(recipe, root / 'recipe.yaml')
    for name, count in (('cifar10', 16), ('cifar100', 1)):
        for label in hierarchy_of(name).levels[-1].labels:
            colour = rng.uniform(30, 220, 3)
            for part, index in np.ndindex(2, count):
                path = root / name / ('train', 'test')[part] / label / f'{index}.png'
                path.parent.mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(path), rng.normal(colour, 8, (32, 32, 3)).astype(np.uint8))
    folders = {'cifar10': root / 'cifar10', 'cifar100': root / 'cifar100', 'gtsrb': tiny / 'gtsrb'}
    given = folders | {'recipe': root / 'recipe.yaml', 'device': 'cpu'}
    return [f'--{name}={value}' for name, value in given.items()]


def paper(folder, *more):
    return ['paper', 'HCOURS', 'CIFAR-10', f'{folder}/model', f'--work={folder}/work', *more]


def network_of(name, width=4):
    return build_network(NETWORKS[name], width, [2, 7, 10], torch.zeros(32, 32, 3))


def test_the_hierarchies_have_the_papers_sizes():
    sizes = {
        name: [len(level.labels) for level in hierarchy_of(name).levels]
        for name in ('cifar10', 'cifar100', 'gtsrb')
    }
    assert sizes == {'cifar10': [2, 7, 10], 'cifar100': [8, 20, 100], 'gtsrb': [2, 6, 43]}
    assert set(np.bincount(hierarchy_of('cifar100').levels[1].of_class)) == {5}


@pytest.mark.parametrize(('name', 'counts'), [('fcbase', (8, 3)), ('frbase', (17, 1))])
def test_the_flat_networks_have_the_papers_layers(name, counts):
    layers = list(network_of(name).modules())
    convolutions = [m for m in layers if isinstance(m, nn.Conv2d) and m.kernel_size != (1, 1)]
    assert (len(convolutions), sum(isinstance(m, nn.Linear) for m in layers)) == counts


@pytest.mark.parametrize('name', ['hcbase', 'hcours', 'hrbase', 'hrours'])
def test_only_cff_carries_an_exit_into_the_fine_class(name):
    network = network_of(name)
    levels = network(torch.randint(256, (4, 32, 32, 3), dtype=torch.uint8))
    levels[2].square().sum().backward()
    assert [logits.shape[1] for logits in levels] == [2, 7, 10]
    reached = {w.grad is not None for s in network.stages[:2] for w in s.branch.parameters()}
    assert reached == {name.endswith('ours')}


@pytest.mark.parametrize(('base', 'ours'), [('hcbase', 'hcours'), ('hrbase', 'hrours')])
def test_cff_adds_no_weights_so_a_seed_starts_both_networks_alike(base, ours):
    def start(name):
        torch.manual_seed(0)
        return network_of(name).state_dict()

    torch.testing.assert_close(start(base), start(ours), rtol=0, atol=0)


def test_the_cnn_adds_an_exits_features_at_every_position():
    stage = network_of('hcours').eval().stages[0]
    pixels = torch.randint(256, (4, 32, 32, 3), dtype=torch.uint8)
    trunk = stage.trunk(pixels)
    assert stage(pixels)[-1].equal(trunk + stage.branch(trunk)[:, :, None, None])


def test_the_paper_preset_follows_tables_2_and_3_and_small_compresses_them():
    width, full = Experiment('gtsrb', 'hcours', 'paper').resolve(RECIPE)
    assert (width, full.epochs) == (64, 80)
    assert [full.rate_at(e / 80) for e in (54.9, 55.1, 70.1)] == [0.001, 0.0002, 0.00005]
    assert [full.weights_at(e / 80)[2] for e in (9.9, 10.1, 20.1, 79)] == [0.01, 0.1, 0.7, 0.85]
    _, short = Experiment('gtsrb', 'hcours', 'paper', epochs=8).resolve(RECIPE)
    assert short.rate_at(5.6 / 8) == pytest.approx(0.002)
    assert short.weights_at(1.1 / 8) == (0.1, 0.8, 0.1)
    _, static = Experiment('gtsrb', 'hcours', 'paper', static_weights=True).resolve(RECIPE)
    assert len({*static.weights_at(0), *static.weights_at(0.9)}) == 1


@pytest.mark.parametrize('flips', [True, False])
def test_pictures_shift_by_a_tenth_and_mirror_only_if_asked(flips):
    torch.manual_seed(0)
    ramp = torch.arange(32, dtype=torch.uint8).view(1, 1, 32, 1).expand(300, 32, 32, 3)
    rows = shift_and_flip(ramp, flips=flips)[:, 0, :, 0].int()
    mirrored = rows[:, 0] > rows[:, -1]
    assert mirrored.float().mean() == pytest.approx(0.5 * flips, abs=0.1)
    assert set(rows[~mirrored, 16].tolist()) == set(range(13, 20))


def test_the_official_archive_reads_as_class_folders_do(options, tmp_path, monkeypatch):
    folders = load_data_set('cifar10', Path(options[0].partition('=')[2]), 32)

    def write(name, content):
        path = tmp_path / CIFAR10.base_folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps(content))
        return calculate_md5(path)

    for name, crops in (('train', folders.training), ('test', folders.test)):
        planes = crops.pixels.flip(3).permute(0, 3, 1, 2).flatten(1).numpy()
        digest = write(name, {'data': planes, 'labels': crops.labels.tolist()})
        monkeypatch.setattr(CIFAR10, f'{name}_list', [[name, digest]])
    digest = write('batches.meta', {'label_names': list(folders.hierarchy.levels[-1].labels)})
    monkeypatch.setitem(CIFAR10.meta, 'md5', digest)
    archive = load_data_set('cifar10', tmp_path, 32)
    assert archive.test.pixels.equal(folders.test.pixels)
    assert archive.test.labels.equal(folders.test.labels)
    write('test', 'something else')
    with pytest.raises(InputError, match='damaged'):
        load_data_set('cifar10', tmp_path, 32)


@pytest.mark.parametrize(
    ('damage', 'cause'),
    [
        (shutil.rmtree, 'lacks the classes frog'),
        (lambda folder: [file.unlink() for file in folder.iterdir()], 'frog holds no pictures'),
        (lambda folder: (folder / '3.png').write_text('?'), 'frog/3.png'),
    ],
)
def test_bad_data_is_named_before_training(options, tmp_path, capsys, damage, cause):
    copy = shutil.copytree(options[0].partition('=')[2], tmp_path / 'cifar10')
    damage(copy / 'test' / 'frog')
    assert main(paper(tmp_path, *options, f'--cifar10={copy}')) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / 'work').exists()


def test_reproduce_resumes_and_every_network_runs_from_its_bundle(options, tmp_path, capsys):
    command = ['reproduce', f'{tmp_path}/out', f'--work={tmp_path}/work', *options]
    assert main([*command, '--only', 'cifar10-f*']) == 0
    assert 'not run' in (tmp_path / 'out' / 'tables.md').read_text()
    capsys.readouterr()
    assert main(command) == 0
    assert 'cifar10-f' not in capsys.readouterr().out
    page = (tmp_path / 'out' / 'tables.md').read_text()
    assert ('not run' in page, '(97.24)' in page, '95% interval' in page) == (False, True, True)
    times = json.loads((tmp_path / 'out' / 'figure5.json').read_text())['median_ms_to_level']
    assert [len(times[name]) for name in NETWORKS] == [1, 3, 3] * 2

    picture = f'{options[0].partition("=")[2]}/test/frog/0.png'
    for name, design in NETWORKS.items():
        (model,) = (p for p in (tmp_path / 'work').glob(f'cifar10-{name}-*') if p.is_dir())
        assert perception(['predict', picture, '--crops', '--json', f'--model={model}']) == 0
        (sign,) = json.loads(capsys.readouterr().out)['signs']
        assert len(sign['levels']) == (3 if design.hierarchical else 1)
        assert perception(['bench', '--runs=2', '--json', f'--model={model}']) == 0
        assert 'all_stages' in json.loads(capsys.readouterr().out)['ms']

    assert main([*command, f'--recipe={PAPER_RECIPE}']) == 2
    assert 'other settings' in capsys.readouterr().err


@pytest.mark.parametrize(
    ('ours', 'finding'),
    [
        ([90, 92, 94], '+1.00 ± 2.48 points'),
        ([90, 92, 94], 'no gain'),
        ([90.5, 91.6, 92.4], 'CFF gains'),
        ([85, 86, 88], 'CFF loses'),
    ],
)
def test_the_verdict_falls_either_way(ours, finding):
    assert finding in verdict([90, 91, 92], ours)


@pytest.mark.parametrize(('preset', 'folder'), [('paper', 'paper'), ('small', 'paper/small')])
def test_the_tables_in_the_docs_are_those_of_the_committed_runs(preset, folder):
    recipe = RECIPE.model_copy(update={'sides': {}}) if preset == 'paper' else RECIPE
    page = tables(preset, grid(preset, recipe), Results(DOCS / folder / 'runs', recipe))
    assert (DOCS / folder / 'tables.md').read_text() == page


def test_gtsrbs_resnets_take_larger_pictures_but_finish_a_checkpoint_that_did_not(
    options, tmp_path, interrupt_first_epochs
):
    yaml, earlier = YAML(typ='safe'), tmp_path / 'earlier.yaml'
    recipe = yaml.load(Path(options[3].partition('=')[2]))
    del recipe['sides']
    yaml.dump(recipe, earlier)

    def train(name, work, *more):
        places = f'{tmp_path}/{name}', f'--work={tmp_path}/{work}'
        return main(['paper', 'hrours', 'gtsrb', *places, *options, '--epochs=2', *more])

    assert train('new', 'empty') == 0
    interrupt_first_epochs()
    assert [train('old', 'work', f'--recipe={earlier}'), train('old', 'work')] == [130, 0]
    sides = [Bundle.load(tmp_path / name).preprocessing.crop_size for name in ('new', 'old')]
    assert sides == [48, 32]


def test_float16_with_loss_scaling_trains_and_resumes(
    options, tmp_path, monkeypatch, interrupt_first_epochs
):
    monkeypatch.setattr(loop, 'working_precision', lambda _: torch.float16)
    interrupt_first_epochs()
    assert [main(paper(tmp_path, *options, '--epochs=2')) for _ in range(2)] == [130, 0]
    (checkpoint,) = (tmp_path / 'work').glob('*.pt')
    saved = torch.load(checkpoint)
    assert saved['optimisation'][-1]['scale'] > 1
    assert all(tensor.isfinite().all() for tensor in saved['network'].values())


def test_a_diverged_run_is_named_and_leaves_no_checkpoint(options, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Plan, 'rate_at', lambda *_: 1e30)
    assert main(paper(tmp_path, *options)) == 2
    assert 'diverged' in capsys.readouterr().err
    assert not (tmp_path / 'work').exists()


def test_after_a_kill_it_resumes_to_the_same_model(options, tmp_path):
    arguments = paper(tmp_path / 'killed', *options, '--epochs=8')
    with subprocess.Popen([sys.executable, '-m', 'abc_training', *arguments]) as process:
        while process.poll() is None and not list(tmp_path.glob('killed/work/*.pt')):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not (tmp_path / 'killed' / 'model').exists()
    assert main(arguments) == main(paper(tmp_path / 'whole', *options, '--epochs=8')) == 0
    killed, whole = (Bundle.load(tmp_path / name / 'model') for name in ('killed', 'whole'))
    assert killed.networks == whole.networks


def test_a_checkpoint_runs_no_code(options, tmp_path, capsys):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / 'ran'),)

    assert main(paper(tmp_path, *options)) == 0
    shutil.rmtree(tmp_path / 'model')
    (checkpoint,) = (tmp_path / 'work').glob('*.pt')
    torch.save({'history': MakesAFolder()}, checkpoint)
    assert main(paper(tmp_path, *options)) == 2
    assert checkpoint.name in capsys.readouterr().err
    assert not (tmp_path / 'ran').exists()


def test_a_hierarchical_network_runs_in_the_node_on_crops(options, tmp_path):
    pytest.importorskip('rclpy', reason='needs ROS 2')
    from abc_perception.nodes.support.local_graph import LocalGraph, stay_on_loopback
    from probe import Probe
    from rig import Rig

    assert main(paper(tmp_path, *options)) == 0
    model, crop = str(tmp_path / 'model'), np.full((40, 40, 3), (200, 90, 30), np.uint8)
    expected = Pipeline(Bundle.load(model), crops=True).process(crop)
    stay_on_loopback()
    with LocalGraph() as graph:
        assert graph.start('perception', {'model': model}).wait(60) == 2
        graph.start('perception', {'model': model, 'crops': True})
        levels = Rig(Probe(graph.join('probe'))).connect().ask(crop)
    assert [message.label for message in levels] == [level.signs[0].label for level in expected]
