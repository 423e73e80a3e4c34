"""No, partial and complete pooling of batting averages."""
