"""The model's equations and symbols, and how it was sampled."""
