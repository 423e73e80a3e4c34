"""A stored model against later experience."""
