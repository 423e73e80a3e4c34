"""What changed since the previous run."""
