"""How far each model leans on its hierarchy, and how to check it."""
