"""Adapt a trained bundle to a user's own signs and hall."""

__all__ = ['comparison', 'material', 'names', 'recipe', 'run']
