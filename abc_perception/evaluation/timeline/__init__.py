"""What happened when in a run: speed, the brake guard, signs and faults."""

__all__ = ['collector']
