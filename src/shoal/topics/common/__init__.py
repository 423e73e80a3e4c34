"""Helpers that several topics use. Nothing here imports a topic."""
