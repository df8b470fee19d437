"""The `simulator` node, and the demo that drives it."""
