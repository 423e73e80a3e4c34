"""Tables of the checks, and the registers in the appendices."""
