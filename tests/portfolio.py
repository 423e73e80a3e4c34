"""A simulated motor portfolio, as a file of policies and a file of claims."""

import numpy as np
import pandas as pd


def portfolio(n=3000, seed=0):
    """The policies, with the true `rate` and a `tariff` that ignores age; and their claims."""
    rng = np.random.default_rng(seed)
    zone, age, years = rng.integers(0, 6, n), rng.integers(18, 80, n), rng.uniform(0.2, 1, n)
    by_zone = 0.4 * np.exp(0.25 * (zone - 2.5))
    rate = by_zone * np.exp((45 - age) / 35)
    policies = pd.DataFrame(
        {
            "id": np.arange(n) + 1,
            "zone": np.array(list("ABCDEF"))[zone],
            "age": age,
            "years": years,
            "n": rng.poisson(rate * years),
            "rate": rate,
            "tariff": by_zone * years,
            "split": np.where(np.arange(n) % 4 == 0, "test", "train"),
        }
    )
    owner = policies.index.repeat(policies["n"])
    paid = rng.lognormal(7 + 0.1 * zone[owner], 0.7).round(2)
    return policies, pd.DataFrame({"id": owner + 1, "paid": paid})
