"""Simulated motor policies with known effects, for the tests of tariffs and scoring."""

import numpy as np
import pandas as pd

ZONES = {"North": 0.0, "South": 0.3, "East": -0.3, "West": 0.5, "Isles": 0.1}
FREQUENCY = {"group": ["Zone", "Use"], "count": "Claims", "exposure": "Years"}
RATED = FREQUENCY | {"covariates": ["Age", "Fuel"]}


def policies(n=4000, seed=0):
    """Young drivers claim more, and more so on business. `Rate` is the true frequency."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "Zone": rng.choice(list(ZONES), n, p=[0.4, 0.3, 0.2, 0.09, 0.01]),
            "Use": rng.choice(["Private", "Business", "Farm"], n, p=[0.6, 0.3, 0.1]),
            "Fuel": rng.choice(["Petrol", "Diesel"], n, p=[0.7, 0.3]),
            "Age": rng.integers(18, 80, n),
            "Value": rng.lognormal(9, 0.6, n).round(),
            "Years": rng.uniform(0.3, 1, n).round(3),
        }
    )
    young = np.exp((18 - rows.Age) / 10) * (0.8 + 1.2 * (rows.Use == "Business"))
    rate = 0.4 * np.exp(rows.Zone.map(ZONES) + young + 0.2 * (rows.Fuel == "Diesel"))
    claims = rng.poisson(rate * rows.Years)
    cost = 1000 * np.where(rows.Use == "Farm", 1.5, 1) * (rows.Value / 8000) ** 0.3
    return rows.assign(Rate=rate, Claims=claims, Paid=rng.gamma(2 * claims, cost / 2).round(2))
