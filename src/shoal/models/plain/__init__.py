"""Each model once more in plain PyMC, as text that runs without Shoal."""
