"""The `perception` node."""

__all__ = ['camera_input', 'settings']
