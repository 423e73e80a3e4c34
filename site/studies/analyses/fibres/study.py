"""Simulate a cross-section, fit the model, and see whether the truth comes back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analyses.fibres.model import definition
from analyses.fibres.section import Section, round_section
from analyses.fibres.simulate import Truth, simulate
from analyses.fitting import Convergence, Fits, against
from shoal.arrays import Array
from shoal.spec import Sampler

EFFECTS = ("Intercept", "Slope")


@dataclass(frozen=True)
class Fibres:
    """What the page shows."""

    fibres: pd.DataFrame
    fascicles: pd.DataFrame
    """One row per fascicle and effect."""
    parameters: pd.DataFrame
    """Indexed by the model's name for each, and by its position."""
    convergence: list[Convergence]


def muscle(fascicles: int = 40, each: int = 45, seed: int = 1) -> tuple[Section, Array, Array]:
    """A simulated section, its fibres' types, and its fascicles' true effects."""
    rng = np.random.default_rng(seed)
    section = round_section(fascicles, each, rng)
    return section, *simulate(section, Truth(), rng)


def run(fascicles: int = 40, each: int = 45, draws: int = 2500, seed: int = 1) -> Fibres:
    """The study, for `fascicles` fascicles of about `each` fibres."""
    section, slow, beta = muscle(fascicles, each, seed)
    fits = Fits(Sampler(draws=draws, target_accept=0.9), seed)
    posterior = fits.fit("Spatial probit", definition(section, slow))
    x, y = section.position.T
    fibres = {"x": x, "y": y, "fascicle": section.fascicle, "depth": section.fibre_depth}
    effects = against(posterior["beta"], beta).assign(
        effect=np.repeat(EFFECTS, fascicles),
        fascicle=np.tile(np.arange(fascicles), 2),
        depth=np.tile(section.fascicle_depth, 2),
    )
    parameters = pd.concat({k: against(posterior[k], v) for k, v in vars(Truth()).items()})
    return Fibres(pd.DataFrame(fibres | {"slow": slow}), effects, parameters, fits.log)
