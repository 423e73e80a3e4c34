"""The checks, each a pure function of a `CheckableModel`, and the choice of the model to report."""
