"""Effective draws per second of a whole process, against JAGS and Bambi."""

import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats

from benchmarks.harness import SHOAL, Bench, Row, benchmark

_JAGS_MODEL = """
model {{
  for (i in 1:length(y)) {{ y[i] ~ dnorm(mu[g[i]], tau[g[i]]) }}
  for (j in 1:{groups}) {{
    mu[j] ~ dnorm(centre, pow(between, -2))
    sigma[j] ~ dlnorm(spread, pow(spread_between, -2))
    tau[j] <- pow(sigma[j], -2)
  }}
  centre ~ dnorm(100, pow(50, -2))
  between ~ dt(0, pow(20, -2), 3) T(0,)
  spread ~ dnorm(3, pow(1.5, -2))
  spread_between ~ dt(0, 1, 3) T(0,)
}}
"""
_PRIORS = {
    "mean": "normal(100, 50)",
    "between": "half-t(3, 20)",
    "spread": "normal(3, 1.5)",
    "spread_between": "half-t(3, 1)",
}
_LONG_RUN = 10_000
"""Draws a chain at which starting up is a small part of the run, as it is of JAGS's."""
_NODES = ("mu", "sigma", "centre", "between", "spread", "spread_between")
_BAMBI = """
import bambi, pandas
rows = pandas.read_csv("rows.csv", dtype={{"g": str}})
model = bambi.Model(bambi.Formula("y ~ 1 + (1|g)", "sigma ~ 1 + (1|g)"), rows)
fitted = model.fit(draws={draws}, tune={draws}, chains=2, cores=2, random_seed=1)
fitted["posterior"].to_dataset().to_netcdf("bambi.nc")
"""


def _smallest_ess(variables: list[np.ndarray]) -> np.ndarray:
    """The smallest bulk and tail ESS among arrays whose first axes are chain and draw."""
    kinds = ({"method": "bulk"}, {"method": "tail", "prob": (0.05, 0.95)})
    return np.array([min(np.min(array_stats.ess(v, 0, 1, **k)) for v in variables) for k in kinds])


def _saved_ess(path: object, group: str | None = None) -> np.ndarray:
    with xr.open_dataset(path, group=group) as draws:
        return _smallest_ess([v.transpose("chain", "draw", ...).values for v in draws.values()])


def _jags(bench: Bench, rows: pd.DataFrame, draws: int) -> np.ndarray:
    """Two chains, one on each core, through JAGS's own command line."""
    folder = bench.folder
    (folder / "model.bug").write_text(_JAGS_MODEL.format(groups=rows["g"].max()))
    (folder / "data.R").write_text(
        "".join(f"{name} <- c({','.join(map(str, column))})\n" for name, column in rows.items())
    )
    for chain in (1, 2):
        seed = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}\n'
        (folder / f"seed{chain}.R").write_text(seed)
        steps = ["model in model.bug", "data in data.R", "compile", f"parameters in seed{chain}.R"]
        steps += ["initialize", f"update {draws // 4}", *(f"monitor {node}" for node in _NODES)]
        steps += [f"update {draws}", f"coda *, stem(out{chain})", "exit\n"]
        (folder / f"run{chain}.jags").write_text("\n".join(steps))
    seconds = bench.once("sh", "-c", "jags run1.jags & jags run2.jags && wait $!")
    chains = [np.loadtxt(folder / f"out{chain}chain1.txt")[:, 1] for chain in (1, 2)]
    return _smallest_ess([np.stack([c.reshape(-1, draws).T for c in chains])]) / seconds


def _bambi(bench: Bench, draws: int) -> np.ndarray:
    seconds = bench.once(sys.executable, "-c", _BAMBI.format(draws=draws // 2))
    return _saved_ess(bench.folder / "bambi.nc") / seconds


@benchmark
def fit(bench: Bench) -> Iterator[Row]:
    size, groups = round(100_000 * bench.scale), max(5, round(200 * bench.scale))
    rng = np.random.default_rng(1)
    g = rng.integers(groups, size=size)
    y = rng.normal(rng.normal(100, 10, groups)[g], rng.lognormal(3, 0.3, groups)[g])
    rows = pd.DataFrame({"g": g + 1, "y": y.round(3)})
    rows.to_csv(bench.folder / "rows.csv", index=False)
    command = [*SHOAL, "fit", "rows.csv", "--group", "g", "--value", "y", "--family", "normal"]
    command += ["--validation", "none", "--out", "out"]
    command += [f"--set=priors.{name}={prior}" for name, prior in _PRIORS.items()]
    bench.once(*command)
    seconds = bench.median(*command, before=bench.forget)
    ours = _saved_ess(bench.folder / "out" / "posterior.nc", "posterior") / seconds
    yield bench.row(f"`shoal fit`, normal, {size:,} rows in {groups} groups", seconds, 1.2)

    bench.forget()
    seconds = bench.once(*command, "--draws", round(_LONG_RUN * bench.scale))
    long_run = _saved_ess(bench.folder / "out" / "posterior.nc", "posterior") / seconds

    draws, rivals = max(100, round(1000 * bench.scale)), {}
    if shutil.which("jags"):
        rivals["JAGS"] = _jags(bench, rows, draws)
    if find_spec("bambi"):
        rivals["Bambi"] = _bambi(bench, draws)
    for work, k, rate in (
        ("Its smallest bulk ESS a second", 0, ours[0]),
        ("Its smallest tail ESS a second", 1, ours[1]),
        (f"The same with `--draws {_LONG_RUN}`", 1, long_run[1]),
    ):
        others = "".join(f"; {name} {rates[k]:.1f}" for name, rates in rivals.items())
        if not rivals:
            yield Row(work, f"{rate:.0f}; no other sampler is installed")
            continue
        ratio = rate / max(rates[k] for rates in rivals.values())
        yield Row(work, f"{ratio:.0f} times (Shoal {rate:.0f}{others})", "100 times", ratio >= 100)
