"""Train a whole bundle from the public data sets and our own drawings."""
