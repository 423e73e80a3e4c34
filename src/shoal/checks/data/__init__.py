"""Checks of the rows themselves, whose findings hold whichever model is fitted."""
