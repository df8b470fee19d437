"""Train a whole bundle from the public data sets and our own drawings."""

__all__ = ['recipe', 'run', 'scores', 'start']
