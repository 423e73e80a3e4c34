"""Student-t rows, on the raw or the log scale, which outliers move little."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.inference.elementary import log1p
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood, row_symbols
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors, Prior, default
from shoal.models.quadrature import tallied
from shoal.models.scales import Scale
from shoal.models.structure.scored import ScoredRegression, deviations
from shoal.spec import ModelSettings

_TYPICAL_DF = 6.0
"""Where the degrees of freedom start, in the pilot fit and the sampler."""


class StudentT(Likelihood):
    """One number of degrees of freedom serves all groups."""

    spread = "by group"
    extras = ("df",)

    @property
    def target(self) -> Literal["mean", "median"]:
        """The exponential of a Student-t has no mean."""
        return "median" if self.scale.log else "mean"

    def distribution(self, weight: Array, p: Draws) -> Any:
        """A Student-t."""
        return stats.t(p["df"], p["location"], p["sigma"] / np.sqrt(weight))

    def mean(self, weight: Array, p: Draws) -> Array:
        """The centre, on the data's scale."""
        return self.scale.back(p["location"])

    def variance(self, weight: Array, p: Draws) -> None:
        """None, since the variance does not exist in draws with 2 degrees of freedom or fewer."""

    def priors(self, observations: Observations) -> list[tuple[Prior, ArrayLike]]:
        """The degrees of freedom."""
        meaning = "the degrees of freedom; the fewer, the heavier the tails"
        basis = "allows both heavy and near-normal tails"
        prior = Prior("df", r"\nu", meaning, default("gamma", 2, 0.1), lower=1, basis=basis)
        return [(prior, _TYPICAL_DF)]

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Points for the rows of each weight in each cell, and each cell's size."""
        values = self.scale.forward(observations.y)
        rows, y = tallied(values, deviations(values, cell)[1], cell=cell, w=observations.weight)
        return {**rows, "y": y, "n": np.bincount(cell, minlength=size) * 1.0}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Student-t rows."""
        import pymc as pm
        import pytensor.tensor as pt

        df = priors.declare("df")
        squares = data.w * (data.y - eta[data.cell]) ** 2 * (1 / (df * sigma**2))[data.cell]
        tails = (df + 1) / 2 * (data.repeats @ log1p(squares))
        # All else is the same within a cell, and so is not computed once a row.
        constant = pt.gammaln((df + 1) / 2) - pt.gammaln(df / 2) - pt.log(df) / 2
        pm.Potential("rows", (data.n * (constant - pt.log(sigma))).sum() - tails)

    def plain(self, observations: Observations) -> list[str]:
        """Student-t rows."""
        arguments = "nu=df, mu=eta[cell], sigma=sigma[cell] / np.sqrt(w)"
        return [
            f'pm.StudentT("rows", {arguments}, observed={self.scale.plain})',
            f"m = {self.scale.plain_back('long_run')}",
        ]

    def describe(self, observations: Observations) -> Description:
        """The likelihood, and what is reported under a log."""
        scale = r"\sigma_j / \sqrt{w_{ij}}" if observations.weighted else r"\sigma_j"
        log = self.scale.log
        no_mean = (
            "On the log scale a Student-t has no mean, so each group's median is reported "
            "instead. Medians do not add up to totals."
        )
        skew = "The tails are symmetric: for skewed data the centre lies below the true mean."
        return Description(
            likelihood=(rf"{self.scale.latex} \sim \text{{Student-t}}(\nu,\ \eta_j,\ {scale})",),
            expected=(rf"m_j = e^{{\eta_j}}{self.scale.unshift}" if log else r"m_j = \eta_j",),
            symbols=row_symbols(observations)
            | {r"\sigma_j": "the scale within group j", "m_j": f"the {self.target} of group j"},
            assumptions=(f"Rows are independent, and {self.scale} is Student-t within a group.",),
            limits=(no_mean if log else skew,),
        )


def _build(observations: Observations, settings: ModelSettings) -> Model:
    scale = Scale(settings.transform == "log", settings.shift)
    return ScoredRegression(observations, settings, StudentT(scale=scale))


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    groups = observations.moments
    varied = (groups.n > 1) & ~groups.tied
    heaped = varied[observations.group] & (deviations(observations.y, observations.group)[1] == 0)
    if not heaped.any():
        return None
    return (
        f"Most values in '{observations.labels[observations.group[heaped][0]]}' are identical, so "
        "a Student-t would shrink its spread to nothing and call the rest outliers. Use family: "
        "means."
    )


FAMILY = Family(
    "student-t",
    "Student-t",
    ("mean", "severity", "pure-premium"),
    _build,
    transforms=("identity", "log"),
    objection=_objection,
    nearest="normal",
)
