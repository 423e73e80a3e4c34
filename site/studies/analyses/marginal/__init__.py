"""Models written conditionally and fitted marginally."""
