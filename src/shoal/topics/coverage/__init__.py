"""The cost of a loss under limits and deductibles, and the choice of its distribution."""
