"""Write the three simulated motor files: `./run python data/simulate_motor.py`.

No policy or claim in them is real. The effects below are the truth that a fit should find.
"""

from pathlib import Path

import numpy as np
import pandas as pd

# Each level's share of the policies, and its relativities for frequency and for severity.
REGIONS = {
    "Capital": (0.25, 1.45, 1.15),
    "Midlands": (0.30, 1.00, 1.00),
    "North": (0.20, 1.15, 0.90),
    "Coast": (0.15, 0.75, 1.00),
    "Uplands": (0.09, 0.65, 1.10),
    "Islands": (0.01, 0.70, 1.20),
}
VEHICLES = {
    "Small": (0.35, 0.90, 0.80),
    "Family": (0.40, 1.00, 1.00),
    "Executive": (0.12, 1.00, 1.45),
    "Van": (0.09, 1.35, 1.10),
    "Sports": (0.04, 1.50, 1.80),
}
FREQUENCY, SEVERITY = 0.18, 1800
"""Of a middle-aged driver, at relativities of 1."""


def _levels(
    table: dict[str, tuple[float, float, float]], n: int, rng: np.random.Generator
) -> pd.DataFrame:
    levels = pd.DataFrame(table, index=["share", "frequency", "severity"]).T
    return levels.sample(n, replace=True, weights="share", random_state=rng)


def year(n: int, rng: np.random.Generator, inflation: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A year's policies and claims. The current premium is flat by region, and crude by age."""
    region, vehicle = _levels(REGIONS, n, rng), _levels(VEHICLES, n, rng)
    frequency, severity = (
        region[name].to_numpy() * vehicle[name].to_numpy() for name in ("frequency", "severity")
    )
    age = (18 + 67 * rng.beta(1.6, 2.2, n)).astype(int)
    years = np.minimum(rng.uniform(0.1, 2.5, n), 1).round(2)
    by_age = 1 + 2.5 * np.exp((18 - age) / 7) + 0.6 * (np.maximum(age - 65, 0) / 20) ** 2
    rate = 480 * vehicle["severity"].to_numpy() * np.where(age < 25, 1.5, 1)
    policies = pd.DataFrame(
        {
            "Policy": np.arange(n) + 1,
            "Region": region.index,
            "Vehicle": vehicle.index,
            "Age": age,
            "Years": years,
            "Rate": rate.round().astype(int),
            "Premium": (rate * years).round().astype(int),
        }
    )
    # Drivers also differ in ways that no column shows.
    counts = rng.poisson(FREQUENCY * frequency * by_age * years * rng.gamma(5, 1 / 5, n))
    owner = np.repeat(np.arange(n), counts)
    paid = SEVERITY * inflation * severity[owner] * rng.gamma(1.5, 1 / 1.5, len(owner))
    return policies, pd.DataFrame({"Policy": owner + 1, "Paid": np.ceil(paid).astype(int)})


def main() -> None:
    """The renewals are the next year's, with their own totals. Claims cost a quarter more."""
    rng, folder = np.random.default_rng(1), Path(__file__).parent
    policies, claims = year(20_000, rng, inflation=1)
    renewals, later = year(4_000, rng, inflation=1.25)
    by_policy = later.groupby("Policy")["Paid"].agg(Claims="size", Paid="sum")
    renewals = renewals.join(by_policy.reindex(renewals["Policy"], fill_value=0), on="Policy")
    for name, table in {"policies": policies, "claims": claims, "renewals": renewals}.items():
        table.to_csv(folder / f"simulated_{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
