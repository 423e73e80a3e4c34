"""A whole motor portfolio, from its file to a documented tariff, and then scoring."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import SHOAL, Bench, Row, benchmark

_FACTORS = {"Region": 22, "Brand": 11, "Area": 6, "Fuel": 2}
_NUMBERS = ("Age", "CarAge", "Power", "Bonus", "Density")


def _policies(n: int) -> pd.DataFrame:
    """Nine rating variables, with bends in three and one pair, at 0.07 claims a year."""
    truth, rng = np.random.default_rng(0), np.random.default_rng(n)
    rows, eta = pd.DataFrame({"Years": rng.uniform(0.05, 1, n).round(2)}), np.full(n, -3.0)
    for name, size in _FACTORS.items():
        rows[name] = rng.choice(size, n, p=truth.dirichlet(np.full(size, 2)))
        eta += truth.normal(0, 0.15, size)[rows[name]]
    rows["Age"], rows["Power"] = rng.integers(18, 90, n), rng.integers(4, 16, n)
    rows["CarAge"], rows["Bonus"] = rng.geometric(0.13, n), 49 + rng.geometric(0.1, n)
    rows["Density"] = rng.lognormal(6, 1.8, n).round().clip(1, 27_000)
    young = np.exp((18 - rows["Age"]) / 8)
    eta += young * (0.5 + 0.08 * rows["Power"]) + np.log(rows["Bonus"] / 50)
    eta += 0.05 * np.log(rows["Density"] / 400) - 0.01 * rows["CarAge"]
    return rows.assign(Claims=rng.poisson(np.exp(eta) * rows["Years"]))


@benchmark
def portfolio(bench: Bench) -> Iterator[Row]:
    size = round(680_000 * bench.scale)
    options = ["policies.parquet", "--count", "Claims", "--exposure", "Years", "--holdout", "10%"]
    options += [f"--group={name}" for name in _FACTORS] + [f"--covariate={x}" for x in _NUMBERS]
    _policies(size // 100).to_parquet(bench.folder / "policies.parquet")
    bench.once(*SHOAL, "fit", *options, "--validation", "none", "--draws", "50")
    seconds = []
    for n in (size // 10, size):
        _policies(n).to_parquet(bench.folder / "policies.parquet")
        bench.forget()
        seconds.append(bench.once(*SHOAL, "report", *options, "--out", "motor", watch=True))
    gigabytes, ratio = bench.peak / 1e9, seconds[1] / seconds[0]
    megabytes = (bench.folder / "motor" / "report.html").stat().st_size / 1e6
    work = f"`shoal report`, validated, to HTML and PDF, {size:,} policies and nine variables"
    yield bench.row(work, seconds[1], 10)
    yield Row("Its peak memory, all processes", f"{gigabytes:.1f} GB", "3 GB", gigabytes <= 3)
    yield Row("Its HTML", f"{megabytes:.1f} MB", "10 MB", megabytes <= 10)
    yield Row("Its time against a tenth as many", f"{ratio:.1f} times", "12 times", ratio <= 12)
    _policies(n := round(1e6 * bench.scale)).to_csv(bench.folder / "renewals.csv", index=False)
    seconds[0] = bench.once(*SHOAL, "predict", "motor", "renewals.csv", "--out", "priced.csv")
    yield bench.row(f"`shoal predict`, {n:,} rows of CSV", seconds[0], 2)
