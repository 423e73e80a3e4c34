"""The default model: `model.py` states it, and the other files hold its parts."""
