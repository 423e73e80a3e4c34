"""Abundance from repeated counts: the N-mixture model."""
