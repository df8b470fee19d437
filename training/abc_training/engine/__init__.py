"""The training loop, with its checkpoints, ranks and optimisers."""

__all__ = ['files', 'loop', 'progress', 'ranks', 'replay', 'schedules', 'sections']
