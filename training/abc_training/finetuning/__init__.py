"""Adapt a trained bundle to a user's own signs and hall."""

__all__ = [
    'additions',
    'comparison',
    'examples',
    'false_brakes',
    'material',
    'names',
    'recipe',
    'recordings',
    'review',
    'run',
]
