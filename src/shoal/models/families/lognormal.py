"""Rows that are normal on the log scale."""

from shoal.models.families.normal import build
from shoal.models.model import Family

FAMILY = Family(
    "lognormal",
    "lognormal",
    ("mean", "severity", "pure-premium"),
    build,
    transforms=("log",),
    implied=lambda _, given: (given.transform == "log" or given.shift != 0) and not given.mixture,
    routine=True,
)
