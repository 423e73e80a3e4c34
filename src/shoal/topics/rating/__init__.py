"""The rating table, and the effect of each rating variable."""
