"""What the rows show before any model is fitted."""
