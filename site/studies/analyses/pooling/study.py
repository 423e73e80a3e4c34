"""Both scenarios, the curve between them, and a check of quadrature against the sampler."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analyses.fitting import Convergence
from analyses.pooling.exact import posterior_means
from analyses.pooling.sampled import fit_averages
from analyses.pooling.simulate import SCENARIOS, STANDARD_ERROR, averages, curve, replicate
from shoal.spec import Sampler


@dataclass(frozen=True)
class Pooling:
    """What the page shows."""

    replicates: pd.DataFrame
    curve: pd.DataFrame
    sampled: pd.DataFrame
    """For each sampled group, the sampler's posterior mean less the exact one."""
    convergence: list[Convergence]


def run(replicates: int = 40_000, sampled: int = 20, seed: int = 1) -> Pooling:
    """In each scenario, `replicates` data sets by quadrature and `sampled` by NUTS."""
    rng = np.random.default_rng(seed)
    errors = [replicate(t, replicates, rng).assign(scenario=name) for name, t in SCENARIOS.items()]
    gaps, log = [], []
    for name, truth in SCENARIOS.items():
        data = averages(truth, sampled, rng)
        for i, exact in enumerate(posterior_means(data, STANDARD_ERROR)):
            fit = fit_averages(data[i], Sampler(), seed + i)
            gaps.append(pd.DataFrame({"scenario": name, "gap": fit.estimate - exact}))
            log.append(
                Convergence.of(f"{name} means, data set {i + 1}", fit.diagnostics, fit.trace)
            )
    between = curve(np.geomspace(0.01, 100, 33), replicates // 4, seed)
    return Pooling(pd.concat(errors, ignore_index=True), between, pd.concat(gaps), log)
