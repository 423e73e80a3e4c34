"""The evidence behind the checks, and the appendices that record them."""
