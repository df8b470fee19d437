"""Write the grid's results as Markdown, beside the published values."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import Any

import numpy as np

from abc_training.paper.datasets import TITLES
from abc_training.paper.experiment import Experiment
from abc_training.paper.grid import seeded_pairs
from abc_training.paper.networks import NETWORKS, SIDE
from abc_training.paper.published import ACCURACY
from abc_training.paper.results import Results

_LEVELS = ['Level 1', 'Level 2', 'Level 3']
_SIZES = ['Side', 'Width', 'Epochs']
_TABLES = {'cnn': 'Table IV: CNNs', 'resnet': 'Table V: ResNets'}


def tables(preset: str, experiments: Sequence[Experiment], results: Results) -> str:
    """Return the page. A run that isn't finished says so."""
    lines = [
        f"# The paper's tables, at the `{preset}` preset",
        '',
        'Written by `abc-train reproduce`. Test accuracy in percent after the last epoch, with the',
        "paper's value in brackets. Side is that of the pictures, in pixels.",
        "Width is the first block's channels; the paper's is 64.",
    ]
    for family, title in _TABLES.items():
        rows = [
            [TITLES[dataset], name.upper(), *_cells(result, ACCURACY[dataset][name])]
            for dataset in TITLES
            for name, design in NETWORKS.items()
            if design.family == family
            for result in [results.get(Experiment(dataset, name, preset))]
        ]
        lines += _table(title, ['Data set', 'Network', *_SIZES, *_LEVELS], rows)
    for pair, seeds in seeded_pairs(preset).items():
        lines += _seeds(preset, pair, seeds, results)
    variations = [
        [_variation(experiment), *_cells(results.get(experiment))]
        for experiment in experiments
        if (experiment.dataset, experiment.network, experiment.seed) == ('gtsrb', 'hcours', 0)
    ]
    lines += _table('HCOURS on GTSRB, varied', ['Run', *_SIZES, *_LEVELS], variations)
    return '\n'.join(lines) + '\n'


def verdict(base: Sequence[float], ours: Sequence[float]) -> str:
    """Judge CFF by the difference within each seed's pair, and its 95% confidence interval."""
    gains = [after - before for before, after in zip(base, ours, strict=True)]
    gain, margin = mean(gains), _student_95(len(gains) - 1) * stdev(gains) / len(gains) ** 0.5
    if abs(gain) <= margin:
        finding = 'The interval includes 0, so these seeds show no gain or loss.'
    else:
        finding = 'CFF gains.' if gain > 0 else 'CFF loses.'
    return (
        f'At level 3, CFF changes the accuracy by {gain:+.2f} ± {margin:.2f} points: the mean over '
        f'the pairs of one seed, with its 95% interval.\n**{finding}**'
    )


def _student_95(freedom: int) -> float:
    """Return the t within which 95% of Student's distribution lies."""
    angles = np.linspace(0, np.pi / 2, 100_000)  # With t = tan(angle) * sqrt(freedom).
    shares = np.cumsum(np.cos(angles) ** (freedom - 1))
    return float(np.tan(np.interp(0.95, shares / shares[-1], angles)) * freedom**0.5)


def _seeds(preset: str, pair: tuple[str, str], seeds: range, results: Results) -> list[str]:
    rows, scores = [], []
    for name in pair:
        runs = [results.get(Experiment('gtsrb', name, preset, seed)) for seed in seeds]
        fine = [run['test_accuracy_%'][-1] for run in runs if run]
        cells = [f'{run["test_accuracy_%"][-1]:.2f}' if run else 'not run' for run in runs]
        summary = f'{mean(fine):.2f} ± {stdev(fine):.2f}' if all(runs) else ''
        rows.append([name.upper(), *_size(next(filter(None, runs), None)), *cells, summary])
        scores.append(fine)
    columns = [*(f'Seed {seed}' for seed in seeds), 'Mean ± standard deviation']
    title = f'{pair[1].upper()} over seeds: GTSRB, level 3'
    lines = _table(title, ['Network', *_SIZES, *columns], rows)
    if all(len(fine) == len(seeds) for fine in scores):
        lines += ['', verdict(*scores)]
    return lines


def _variation(experiment: Experiment) -> str:
    if not experiment.flips:
        return 'Without flips'
    if experiment.static_weights:
        return 'Static weights, a third each'
    return 'Full width' if experiment.epochs else 'As in Table IV'


def _size(result: dict[str, Any] | None) -> list[str]:
    settings = {'side': SIDE} | result['experiment'] if result else {}
    return [str(settings.get(title.lower(), '')) for title in _SIZES]


def _cells(result: dict[str, Any] | None, published: Sequence[float] = ()) -> list[str]:
    scores = [f'{score:.2f}' for score in result['test_accuracy_%']] if result else []
    scores = scores or ['not run'] * (len(published) or len(_LEVELS))
    if published:
        scores = [f'{ours} ({theirs:.2f})' for ours, theirs in zip(scores, published, strict=True)]
    return [*_size(result), *[''] * (len(_LEVELS) - len(scores)), *scores]


def _table(title: str, header: list[str], rows: list[list[str]]) -> list[str]:
    grid = [header, ['---'] * len(header), *rows]
    return ['', f'## {title}', '', *(f'| {" | ".join(row)} |' for row in grid)]
