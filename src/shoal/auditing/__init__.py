"""Checks of a model that was fitted elsewhere, from its ArviZ data."""
