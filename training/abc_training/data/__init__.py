"""Data sets, and the training pictures that are made from them."""
