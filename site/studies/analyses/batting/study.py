"""Four estimates of each player's average, to be scored on the rest of the season."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analyses.batting.stein import james_stein
from analyses.fitting import Convergence
from shoal import analyse

METHODS = ("No pooling", "Partial pooling", "James–Stein", "Complete pooling")


@dataclass(frozen=True)
class Batting:
    """What the page shows."""

    players: pd.DataFrame
    """The data, each method's estimate, and the interval of partial pooling."""
    kept: float
    """The share of a player's distance from the mean that James–Stein keeps."""
    slope: float
    """The same for partial pooling, by least squares."""
    convergence: list[Convergence]


def run(players: pd.DataFrame, spec: Path) -> Batting:
    """`players` has a row for each, with hits and at_bats; `spec` is that of their report."""
    hits, at_bats = players["hits"].to_numpy(), players["at_bats"].to_numpy()
    own, report = hits / at_bats, analyse(spec)
    pooled = report.groups.set_index("group").loc[players["player"]].set_axis(players.index)
    fit = report.analysis.parts[0].recommended
    stein, kept = james_stein(players)
    estimates: dict[str, Any] = dict(
        zip(METHODS, (own, pooled["estimate"], stein, hits.sum() / at_bats.sum()), strict=True)
    )
    return Batting(
        players.assign(**estimates, lower=pooled["lower"], upper=pooled["upper"]),
        kept,
        float(np.polyfit(own, pooled["estimate"], 1)[0]),
        [Convergence.of("The report’s model", fit.diagnostics, fit.trace)],
    )
