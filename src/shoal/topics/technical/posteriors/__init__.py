"""The posteriors of the groups' means and precisions."""
