"""What an audit found, beyond its checks."""

from dataclasses import dataclass

import pandas as pd

from shoal.auditing.parameters import Parameters


@dataclass(frozen=True, eq=False)
class Audit:
    """A fit made elsewhere."""

    source: str
    """The file's name."""
    software: str
    """What fitted it, such as `bambi 0.21.0 and pymc 6.5.2`; empty if that was not recorded."""
    chains: int
    draws: int
    """The number of draws in each chain."""
    outcome: str | None
    """The observed variable that was examined."""
    parameters: Parameters
    specification: str
    priors: dict[str, str]
    """This and `specification` are empty unless the model itself was given."""
    scaled: tuple[str, ...]
    """The priors that power-scaling varied."""
    witness: str | None
    """The column of the data that repeats the observations, and so confirms the rows' order."""
    quantiles: pd.DataFrame
    """share, observed, and the replicates' lower, middle and upper; empty without replicates."""
