"""The networks."""

__all__ = ['adaptation', 'networks', 'recipes', 'skeleton']
