"""Figure 5: how soon each of the six networks gives each level, at full size."""

import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import torch
from matplotlib.figure import Figure

from abc_perception.benchmarks.timing import hardware
from abc_perception.pipeline import Pipeline
from abc_training.engine.files import write_json
from abc_training.paper.datasets import hierarchy_of
from abc_training.paper.experiment import Experiment, as_bundle
from abc_training.paper.networks import NETWORKS, SIDE, build_network
from abc_training.paper.recipe import PaperRecipe

_ROUNDS, _WARM_UP, _IN_A_ROW = 50, 5, 20
_COLOURS = ('#d1495b', '#edae49', '#00798c')


def write_figure(folder: Path, recipe: PaperRecipe) -> None:
    """Time the networks on this machine, and write the figure and its numbers."""
    times, machine = time_levels(recipe), hardware()
    write_json(folder / 'figure5.json', {'hardware': machine, 'median_ms_to_level': times})
    plot_times(times, machine['name'], folder / 'figure5.png')


def plot_times(times: dict[str, list[float]], machine: str, path: Path) -> None:
    """Draw a panel for each family, and a bar for each level."""
    figure = Figure(figsize=(9, 3.4), layout='constrained')
    for axes, (family, title) in zip(
        figure.subplots(1, 2), (('cnn', 'CNN'), ('resnet', 'ResNet')), strict=True
    ):
        names = [name for name, design in NETWORKS.items() if design.family == family]
        for row, name in enumerate(names):
            for level, ms in enumerate(times[name], 3 - len(times[name])):
                label = f'level {level + 1}' if (family, row) == ('cnn', 1) else None
                place = row + 0.27 * (level - 1) * NETWORKS[name].hierarchical
                bars = axes.barh(place, ms, 0.25, color=_COLOURS[level], label=label)
                axes.bar_label(bars, fmt='%.2f', padding=3, fontsize=8)
        axes.set_yticks(range(len(names)), [name.upper() for name in names])
        axes.set(title=title, xlabel='milliseconds from the crop', ylim=(2.5, -0.3))
        axes.margins(x=0.12)
    figure.legend(loc='outside right center', frameon=False)
    figure.suptitle(
        f'Time to each level: full size, untrained, CIFAR-10 heads. ONNX Runtime on one thread of '
        f'{machine}',
        fontsize=9,
    )
    figure.savefig(path, dpi=110)


def time_levels(recipe: PaperRecipe) -> dict[str, list[float]]:
    """Return each network's median milliseconds to each level. The networks take turns."""
    torch.manual_seed(0)
    hierarchy, pipelines = hierarchy_of('cifar10'), {}
    classes = [len(level.labels) for level in hierarchy.levels]
    crops = torch.randint(256, (_IN_A_ROW, SIDE, SIDE, 3), dtype=torch.uint8)
    for name, design in NETWORKS.items():
        width, _ = Experiment('cifar10', name, 'paper').resolve(recipe)
        network = build_network(design, width, classes, crops.float().mean(0)).eval()
        levels = hierarchy if design.hierarchical else hierarchy.flattened()
        pipelines[name] = Pipeline(as_bundle(network, levels, crops, {}), crops=True)

    times: dict[str, dict[int, list[float]]] = {name: defaultdict(list) for name in pipelines}
    for _ in range(_ROUNDS):
        for name, pipeline in pipelines.items():
            for index, crop in enumerate(crops.numpy()):
                start = time.perf_counter()
                for result in pipeline.process(crop):
                    if index >= _WARM_UP:  # The other networks have just had the caches.
                        times[name][result.level].append((time.perf_counter() - start) * 1000)
    return {name: [round(median(ms), 3) for ms in row.values()] for name, row in times.items()}
