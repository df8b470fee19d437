"""The track benchmark: score a model on real footage. docs/track-benchmark.md has the method."""

__all__ = ['conditions', 'figures', 'report', 'scoring', 'sets']
