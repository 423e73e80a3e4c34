"""Fit a study's model, and keep the evidence that it converged."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shoal.arrays import Array, Draws
from shoal.inference.definition import ModelDefinition
from shoal.inference.diagnostics import diagnose, falls_short
from shoal.inference.sampling import DEFAULT_DRAWS, Trace, sample
from shoal.models.fit import interval
from shoal.spec import Sampler


@dataclass(frozen=True)
class Convergence:
    """The worst diagnostics of one fit."""

    fit: str
    draws: int
    rhat: float
    ess: float
    """The smallest of the bulk and tail effective sample sizes."""
    divergences: int
    converged: bool
    """By the rule that the reports use."""

    @classmethod
    def of(cls, name: str, diagnostics: pd.DataFrame, trace: Trace) -> "Convergence":
        """From the diagnostics of each variable."""
        return cls(
            name,
            trace.diverging.size,
            float(diagnostics["rhat"].max()),
            float(diagnostics[["ess_bulk", "ess_tail"]].to_numpy().min()),
            int(trace.diverging.sum()),
            not falls_short(diagnostics, trace),
        )


@dataclass
class Fits:
    """Samples programs, each with a seed of its own, and logs how each one went."""

    sampler: Sampler
    seed: int
    log: list[Convergence] = field(default_factory=list)

    def fit(self, name: str, definition: ModelDefinition, longer: int = 1) -> Draws:
        """The program's draws. A model that mixes slowly can ask for a multiple of them."""
        draws = longer * (self.sampler.draws or DEFAULT_DRAWS)
        sampler = self.sampler.model_copy(update={"draws": draws})
        posterior, trace = sample(definition, sampler, self.seed + len(self.log))
        kept = (v for key, v in posterior.items() if key != "log_likelihood")
        values = np.hstack([v.reshape(len(v), -1) for v in kept])
        varying = values[:, np.ptp(values, axis=0) > 0]
        self.log.append(Convergence.of(name, diagnose(varying, trace), trace))
        return posterior


def summarise(values: Array) -> pd.DataFrame:
    """The posterior mean, SD and 95% equal-tailed interval of each column of draws."""
    flat = values.reshape(len(values), -1)
    lower, upper = interval(flat)
    columns = {"estimate": flat.mean(axis=0), "sd": flat.std(axis=0)}
    return pd.DataFrame(columns | {"lower": lower, "upper": upper})


def against(values: Array, truth: Array | float) -> pd.DataFrame:
    """The same, beside the true values and whether each interval holds its own."""
    table = summarise(values).assign(truth=np.ravel(truth))
    return table.assign(covered=table["truth"].between(table["lower"], table["upper"]))
