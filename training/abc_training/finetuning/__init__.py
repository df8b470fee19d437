"""Adapt a trained bundle to a user's own signs and hall."""
