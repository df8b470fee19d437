"""Plot a training run's history."""

from pathlib import Path

from matplotlib.figure import Figure


def plot_curves(history: list[dict[str, float]], path: Path) -> None:
    """Draw one panel for each measure, against the epoch."""
    names = list(history[0])
    figure = Figure(figsize=(3.2 * len(names), 3), layout='constrained')
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        axes.plot(range(1, len(history) + 1), [row[name] for row in history], marker='.')
        axes.set(title=name.replace('_', ' '), xlabel='epoch', ylim=(0, None))
        axes.grid(alpha=0.3)
    figure.savefig(path)
