"""Readers for public data sets' own layouts."""

__all__ = ['gtsdb', 'gtsrb']
