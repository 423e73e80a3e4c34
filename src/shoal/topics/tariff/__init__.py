"""The model as a tariff: a base rate and tables of multipliers."""
