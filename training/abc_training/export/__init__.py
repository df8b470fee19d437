"""From trained networks to verified ONNX graphs."""

__all__ = ['graphs', 'measures', 'networks']
