"""A script that repeats an analysis without Shoal."""
