"""Convergence diagnostics (Vehtari et al. 2021), from ArviZ."""

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.inference.sampling import Trace
from shoal.spec import Sampler

RHAT = 1.01
ESS = 400
DIVERGENT_SHARE = 0.001
RERUNS = (3, 8)
"""By how much each rerun after divergences cuts the rejection rate. Tiny steps are slow, so the
first is mild."""
_LONGEST = 3
"""A run that is only too short gains at most this many times its draws at once."""
_MOST_DRAWS = 4_000
"""No chain is made longer than this unasked. One that needs more is stuck, and not short."""


def diagnose(values: Array, trace: Trace) -> pd.DataFrame:
    """Rank R-hat, bulk and tail ESS for each column of draws, and `mcse`: the Monte Carlo error
    of the column's centre as a share of its posterior spread."""
    from arviz_stats.base import array_stats

    chains = np.ascontiguousarray(np.moveaxis(trace.by_chain(values), -1, 0))
    with np.errstate(invalid="ignore", divide="ignore"):
        bulk = array_stats.ess(chains, method="bulk")
        tail = array_stats.ess(chains, method="tail", prob=(0.05, 0.95))
        rhat = array_stats.rhat(chains)
    return pd.DataFrame({"rhat": rhat, "ess_bulk": bulk, "ess_tail": tail, "mcse": bulk**-0.5})


def falls_short(diagnostics: pd.DataFrame, trace: Trace) -> bool:
    """Whether the run is worth repeating with more care."""
    enough = (diagnostics[["ess_bulk", "ess_tail"]] >= ESS).all(axis=None)
    mixed = (diagnostics["rhat"] <= RHAT).all()
    return not (enough and mixed and trace.diverging.mean() <= DIVERGENT_SHARE)


def further_draws(diagnostics: pd.DataFrame, trace: Trace) -> int:
    """How many more draws each chain needs, with some to spare, if nothing else is wrong. It is 0
    once they are as long as they may be."""
    least = min(diagnostics["ess_bulk"].min(), diagnostics["ess_tail"].min())
    rhat = diagnostics["rhat"].max()
    # R-hat's excess over 1 falls in proportion to the number of draws.
    needed = 1.3 * np.nanmax([ESS / least, (rhat - 1) / (RHAT - 1), 1])
    draws = trace.energy.shape[1]
    more = int(np.ceil(10 * np.clip(needed - 1, 0.5, _LONGEST)) * draws / 10)
    return min(more, max(_MOST_DRAWS - draws, 0))


def with_more_care(asked: Sampler, used: Sampler, gentleness: float) -> Sampler:
    """Smaller steps, longer tuning and, unless the user fixed their number, more draws."""
    return Sampler(
        chains=used.chains,
        draws=asked.draws or min(2 * (used.draws or 0), _MOST_DRAWS),
        tune=min(2 * used.tune, 100_000),
        target_accept=1 - (1 - used.target_accept) / gentleness,
    )
