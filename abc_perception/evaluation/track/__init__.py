"""The track benchmark: score a model on real footage. docs/track-benchmark.md has the method."""
