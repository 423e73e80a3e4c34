"""The audit of a model that was fitted elsewhere."""
