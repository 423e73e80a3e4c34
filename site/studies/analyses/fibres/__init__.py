"""A two-level spatial probit for the fibres of a muscle."""
