"""Measure the live nodes, as processes on loopback."""
