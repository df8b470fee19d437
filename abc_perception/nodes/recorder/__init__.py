"""The `recorder` node, which writes a bag of a run."""
