"""A genetic map from sequencing reads, by a hidden Markov model."""
