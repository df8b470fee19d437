"""Training for abc_perception's model bundles."""
