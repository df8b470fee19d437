"""Read users' labels, and match them to frames and to a model's classes."""

__all__ = ['files', 'matching', 'names', 'naming', 'synonyms', 'truth']
