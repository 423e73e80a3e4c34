"""Does pooling help? A simulation of five groups with known variance."""
