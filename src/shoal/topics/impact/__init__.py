"""How prices would change from the current tariff."""
