"""Where the car halts: the pipeline and the brake policy in closed loop, on a virtual clock."""

__all__ = ['outcome', 'perception', 'scenarios', 'summary']
