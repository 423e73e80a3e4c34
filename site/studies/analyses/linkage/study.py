"""Map a simulated family with and without pooling across the markers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from analyses.fitting import Convergence, Fits, against
from analyses.linkage.family import Family, haldane, simulate
from analyses.linkage.model import definition
from shoal.arrays import Array
from shoal.spec import Sampler


@dataclass(frozen=True)
class Linkage:
    """What the page shows. Each table has a `model` column; distances are in centimorgans."""

    reads: Array
    """Read depth by offspring and marker."""
    gaps: pd.DataFrame
    positions: pd.DataFrame
    errors: pd.DataFrame
    convergence: list[Convergence]


def cross(offspring: int = 80, markers: int = 40, seed: int = 1) -> tuple[Family, Array, Array]:
    """A simulated family, with its true distances and error rates."""
    rng = np.random.default_rng(seed)
    fraction = -np.expm1(-np.exp(rng.normal(-3.7, 0.6, markers - 1))) / 2
    error = expit(rng.normal(-4.5, 0.7, markers))
    return simulate(fraction, error, offspring, 4, rng), haldane(fraction), error


def run(offspring: int = 80, markers: int = 40, draws: int = 1500, seed: int = 1) -> Linkage:
    """The study, for a family of this size."""
    family, distance, error = cross(offspring, markers, seed)
    fits = Fits(Sampler(draws=draws, target_accept=0.9), seed)
    gaps, positions, errors = {}, {}, {}
    for name in ("Pooled", "Unpooled"):
        posterior = fits.fit(name, definition(family, pooled=name == "Pooled"))
        gaps[name] = against(posterior["distance"], distance)
        positions[name] = against(posterior["distance"].cumsum(axis=1), distance.cumsum())
        errors[name] = against(posterior["error"], error)
    stacked = [
        pd.concat(t, names=["model", "marker"]).reset_index() for t in (gaps, positions, errors)
    ]
    return Linkage(
        family.reference + family.alternative, stacked[0], stacked[1], stacked[2], fits.log
    )
