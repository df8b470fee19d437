"""The `source` and `replay` nodes, which publish frames."""

__all__ = ['camera_output']
