"""The `perception` node."""
