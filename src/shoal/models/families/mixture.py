"""Two ordered normal components in chosen groups, on the raw or the log scale."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.inference.elementary import exp, log1p
from shoal.inference.matrices import matrix_inputs, selection, times
from shoal.models.description import Description, Parameter
from shoal.models.families.normal import Normal
from shoal.models.model import Family, Model
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors, Prior, default
from shoal.models.scales import Scale
from shoal.models.structure.regression import Regression
from shoal.spec import ModelSettings

FEWEST_ROWS = 6
"""Distinct values that a mixed group needs. It has four parameters: mean, spread, gap and share."""


@dataclass(frozen=True)
class _TwoNormals:
    low: Any
    high: Any
    share: Array

    def logpdf(self, x: Array) -> Array:
        low, high = self.low.logpdf(x), self.high.logpdf(x)
        return np.logaddexp(np.log1p(-self.share) + low, np.log(self.share) + high)

    def cdf(self, x: Array) -> Array:
        return (1 - self.share) * self.low.cdf(x) + self.share * self.high.cdf(x)

    def rvs(self, size: tuple[int, ...], random_state: np.random.Generator) -> Array:
        low, high = (
            part.rvs(size=size, random_state=random_state) for part in (self.low, self.high)
        )
        return np.where(random_state.uniform(size=size) < self.share, high, low)


@dataclass(frozen=True, eq=False)
class Mixture(Normal):
    """The location is the mean of both components; a group not `chosen` has a gap of zero."""

    chosen: Array = field(default_factory=lambda: np.zeros(0, int))
    extras = ("gaps", "shares")

    def _components(self, p: Draws) -> tuple[Draws, Draws]:
        low = p["location"] - p["shares"] * p["gaps"]
        return p | {"location": low}, p | {"location": low + p["gaps"]}

    def distribution(self, weight: Array, p: Draws) -> Any:
        """Two normals with one spread."""
        sd = p["sigma"] / np.sqrt(weight)
        low, high = (stats.norm(part["location"], sd) for part in self._components(p))
        return _TwoNormals(low, high, p["shares"])

    def mean(self, weight: Array, p: Draws) -> Array:
        """The components' means, weighted."""
        low, high = (Normal.mean(self, weight, part) for part in self._components(p))
        return low + p["shares"] * (high - low)

    def variance(self, weight: Array, p: Draws) -> Array:
        """Within the components, and between them."""
        plain, share = Normal(scale=self.scale), p["shares"]
        low, high = (plain.variance(weight, part) for part in self._components(p))
        means = [plain.mean(weight, part) for part in self._components(p)]
        return (1 - share) * low + share * high + share * (1 - share) * (means[1] - means[0]) ** 2

    def priors(self, observations: Observations) -> list[tuple[Prior, ArrayLike]]:
        """The distance between the components, and the upper one's share."""
        groups = observations.with_y(self.working(observations)).moments
        sd = np.sqrt(groups.squares[self.chosen] / groups.weight[self.chosen])
        labels = tuple(observations.labels[j] for j in self.chosen)
        meaning = "the distance between the two components"
        gap = Prior(
            "gap", r"\delta_j", meaning, default("half-normal", 2 * sd.max()), 0, None, labels
        )
        meaning, basis = "the upper component’s share of the rows", "keeps both components in use"
        share = Prior("share", r"\pi_j", meaning, default("beta", 2, 2), 0, 1, labels, basis=basis)
        return [(gap, 1.6 * sd), (share, np.full(len(sd), 0.5))]

    def complete(self, draws: Draws, observations: Observations, rng: np.random.Generator) -> Draws:
        """A gap and a share for every group."""
        shape = (len(draws["gap"]), observations.n_groups)
        gaps, shares = np.zeros(shape), np.full(shape, 0.5)
        gaps[:, self.chosen], shares[:, self.chosen] = draws["gap"], draws["share"]
        return {"gaps": gaps, "shares": shares}

    def typical(self, draws: Draws) -> Draws:
        """A new group has one component."""
        return {"gaps": np.zeros(len(draws["gap"])), "shares": np.full(len(draws["gap"]), 0.5)}

    def derived(self, draws: Draws, observations: Observations) -> list[Parameter]:
        """Each component's mean on the data's scale."""
        found = []
        for j in self.chosen:
            p = {name: draws[name][:, j] for name in ("sigma", *self.extras)}
            p["location"] = draws["location"][:, j]
            for k, (side, part) in enumerate(
                zip(("lower", "upper"), self._components(p), strict=True)
            ):
                mean = Normal.mean(self, observations.moments.row_weight[j], part)
                meaning = f"the mean of the {side} component, on the data’s scale"
                found.append(
                    Parameter("component", f"m_{{j{k + 1}}}", meaning, observations.labels[j], mean)
                )
        return found

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """The chosen groups' rows, and the other groups' sufficient statistics."""
        mixed = np.isin(observations.group, self.chosen)
        rows = np.flatnonzero(mixed)[np.argsort(cell[mixed], kind="stable")]
        data = super().summarise(observations.take(~mixed), cell[~mixed], size)
        group = np.searchsorted(self.chosen, observations.group[rows])
        for name, code, n in (("cell", cell[rows], size), ("group", group, len(self.chosen))):
            data |= matrix_inputs(f"row_{name}", selection(code, n))
            data[f"{name}_rows"] = np.bincount(code, minlength=n) * 1.0
        y = self.scale.forward(observations.y[rows])
        return data | {"chosen": self.chosen, "row_y": y, "row_w": observations.weight[rows]}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Two normals in the chosen groups, and one in the others.

        A row's log density is the lower component's, plus ln(1 + the odds that the row is from the
        upper). All that is the same within a cell or a group is computed once for it.
        """
        import pymc as pm
        import pytensor.tensor as pt

        Normal.observe(data, eta, sigma, link, priors)
        gap, share = (priors.declare(name, data.chosen.shape) for name in ("gap", "share"))
        by_group = (share * gap, gap, pt.log(share / (1 - share)))
        fall, rise, prior_odds = (times(data, "row_group", values) for values in by_group)
        precision = data.row_w * times(data, "row_cell", sigma**-2)
        above_lower = data.row_y - times(data, "row_cell", eta) + fall
        log_odds = prior_odds + precision * rise * (above_lower - rise / 2)
        upper = pt.maximum(log_odds, 0) + log1p(exp(-abs(log_odds)))
        constant = data.group_rows @ pt.log1p(-share) - data.cell_rows @ pt.log(sigma)
        pm.Potential("mixed_rows", constant + (upper - precision * above_lower**2 / 2).sum())

    def plain(self, observations: Observations) -> list[str]:
        """Every row as a mixture, whose gap is zero outside the chosen groups."""
        labels, size = [observations.labels[j] for j in self.chosen], len(self.chosen)
        low, high = (
            self.plain_mean(observations, f"long_run {x}") for x in ("- s * d", "+ (1 - s) * d")
        )
        return [
            f"chosen = pd.Index({labels!r}).get_indexer(group) % {size + 1}",
            "d, s = pt.concatenate([gap, [0]])[chosen], pt.concatenate([share, [0.5]])[chosen]",
            "sd, low = sigma[cell] / np.sqrt(w), (eta - s * d)[cell]",
            "parts = [pm.Normal.dist(low, sd), pm.Normal.dist(low + d[cell], sd)]",
            "shares = pt.stack([1 - s, s], axis=1)[cell]",
            f'pm.Mixture("rows", shares, parts, observed={self.scale.plain})',
            f"m = (1 - s) * ({low}) + s * ({high})",
        ]

    def describe(self, observations: Observations) -> Description:
        """The normal model's, and the second component."""
        mixed = (
            r"y_{ij} \sim (1 - \pi_j)\, \text{Normal}(\eta_j - \pi_j \delta_j,\ \sigma_j) + "
            r"\pi_j\, \text{Normal}(\eta_j + (1 - \pi_j) \delta_j,\ \sigma_j)"
        )
        return super().describe(observations) + Description(
            likelihood=(mixed,),
            expected=(r"m_j = (1 - \pi_j)\, m_{j1} + \pi_j\, m_{j2}",),
            symbols={"m_{j1}, m_{j2}": "the components’ means, in a group that has two"},
            assumptions=("In the chosen groups, rows come from two components with one spread.",),
            limits=("Components that overlap are weakly identified, though their total is not.",),
        )


def _chosen(observations: Observations, settings: ModelSettings) -> Array:
    return np.unique([observations.position(label, "mixture") for label in settings.mixture])


def _build(observations: Observations, settings: ModelSettings) -> Model:
    scale = Scale(settings.transform == "log", settings.shift)
    return Regression(
        observations, settings, Mixture(scale=scale, chosen=_chosen(observations, settings))
    )


def _objection(observations: Observations, settings: ModelSettings) -> str | None:
    if not settings.mixture:
        return "The mixture family needs the groups that have two components: --mixture LABEL."
    for j in _chosen(observations, settings):
        if len(np.unique(observations.y[observations.group == j])) < FEWEST_ROWS:
            return (
                f"'{observations.labels[j]}' has fewer than {FEWEST_ROWS} different values, too "
                "few for two components. Remove it from `mixture`."
            )
    return None


FAMILY = Family(
    "mixture",
    "mixture",
    ("mean", "severity", "pure-premium"),
    _build,
    transforms=("identity", "log"),
    structured=False,
    takes=("mixture",),
    objection=_objection,
    implied=lambda observations, settings: bool(settings.mixture),
    nearest="normal",
)
