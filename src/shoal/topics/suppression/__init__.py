"""What replaces the other topics when `suppress` withholds small groups."""
