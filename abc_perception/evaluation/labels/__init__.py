"""Read users' labels, and match them to frames and to a model's classes."""
