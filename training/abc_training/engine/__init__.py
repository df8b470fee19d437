"""The training loop, with its checkpoints, ranks and optimisers."""
