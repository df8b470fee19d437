"""Readers for public data sets' own layouts."""
