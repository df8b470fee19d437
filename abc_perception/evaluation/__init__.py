"""Score a bundle on data sets and recordings."""
