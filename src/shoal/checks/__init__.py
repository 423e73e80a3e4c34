"""The checks, each a pure function of a `protocol.Model`; and the rule for what leads."""
