"""The technical sections, from exploring the data to the posterior."""
