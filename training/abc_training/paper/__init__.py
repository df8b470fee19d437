"""The experiments of "ABC: Abstract prediction Before Concreteness" (Kim et al.)."""

__all__ = ['datasets', 'experiment', 'grid', 'networks', 'recipe', 'results', 'tables', 'timing']
