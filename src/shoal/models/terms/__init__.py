"""The terms of a linear predictor, one kind to a file."""
