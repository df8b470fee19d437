"""The `brake_guard` node."""
