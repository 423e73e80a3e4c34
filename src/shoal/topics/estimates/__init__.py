"""The groups' estimates, their credibility and their totals."""
