"""The `source` and `replay` nodes, which publish frames."""
