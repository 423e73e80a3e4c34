"""A fitted model as tables that can be stored, and used on other rows without refitting."""
