"""The default likelihood for amounts with zeros, in one factor: a hurdle model.

A row of weight w is non-zero with probability π = 1 − exp(−λw), and then has mean m/π. Each group's
ln λ is drawn from a normal population whose centre has a learned slope on ln m. With a slope near
1, many zeros mean rare claims and so a low mean. With a slope near 0, zeros say little of the mean.

At the maximum-likelihood λ, the sum of w/π over the non-zero rows equals the sum of w over all
rows. So a group with ample data is fitted at its own average, even if this model of zeros is wrong.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from shoal.arrays import Array, Draws
from shoal.models.description import Description
from shoal.models.families.means.likelihood import MeanVariance, add_level_priors
from shoal.models.families.means.rarity import chance_of, rate_score
from shoal.models.families.means.variance_fit import VarianceFit
from shoal.models.literals import by_group, number
from shoal.models.moments import moments, ratio
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors, Prior, default
from shoal.models.scales import LOG, exp
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.penalised import Penalised
from shoal.models.structure.pilot import Pilot, pilot
from shoal.models.terms.factor import Factor
from shoal.models.terms.intercept import Intercept

_ITERATIONS = 10
"""Newton steps in the rough fit of the rates."""
_STEADIEST = 0.05
"""The non-zero amounts are given this share of the variance that the zeros cause, on top of their
own. If they were all equal, m and λ would otherwise be perfectly correlated, and slow to sample."""
_BEYOND = 0.5
"""Where every row is zero, the amounts that have not been seen may exceed the largest average
amount elsewhere by about this much on a log scale. Otherwise rare but vast amounts could explain
any number of zeros."""


@dataclass(frozen=True, eq=False)
class WithZeros(MeanVariance):
    """`fitted` is the variance of the rows that are not zero, with weights w/π. A row's ln λ is its
    group's `occurrence` plus `zero_lean` times its predictor."""

    data: dict[str, Any] = field(kw_only=True)
    rough: Array = field(kw_only=True)
    """Each group's λ by a first fit, which sets the weights of its amounts."""
    extras = ("occurrence", "zero_lean")

    @classmethod
    def of(cls, first: Pilot) -> "WithZeros":
        """From a pilot fit of all the rows."""
        cells, observations = first.cells, first.cells.observations
        paid = observations.y > 0
        some = moments(
            observations.y[paid], observations.weight[paid], cells.index[paid], len(cells)
        )
        count, idle = some.n, (cells.moments.weight - some.weight).clip(min=0)
        log_rate, centre = _rough_rates(cells, count, some.row_weight, idle)

        rows, rate = observations.take(paid), np.exp(log_rate)
        chance = chance_of(rate[cells.index[paid]] * rows.weight)
        rows = replace(rows, y=rows.y * chance, weight=rows.weight / chance)
        index = cells.index[paid]
        amounts = Cells(rows, index, cells.rows, moments(rows.y, rows.weight, index, len(cells)))
        noise = VarianceFit(amounts, LOG)
        sizes = pilot(first.design, amounts, LOG, noise, True, first.solution.prior_rows)
        expected = rate * some.row_weight
        floor = _STEADIEST * ratio(np.exp(-expected), count)
        shape = ratio(sizes.information, 1 + floor * sizes.information)

        # To first order, what each cell says of ln λ once its predictor is known.
        score, information = rate_score(rate, count, some.row_weight, idle)
        # A cell of only zeros bounds λ from above and has no peak, so it gets no quadratic.
        score, information = score * (count > 0), information * (count > 0)
        elasticity = expected * np.exp(-expected) / chance_of(expected)
        own = np.log(np.where(count > 0, some.mean * chance_of(expected), 1))
        total = information + shape * elasticity**2
        # With few zeros the quadratic is poor too, so it is discounted. This sets only the
        # sampler's coordinates, and does not change the posterior.
        zeros = cells.moments.n - count
        trust = (zeros + 1) / (zeros + 3)
        size = np.log(observations.moments.row_weight)
        data = {
            "count": count * 1.0,
            "paid_weight": some.row_weight,
            "idle_weight": idle,
            "paid": some.mean,
            "shape": shape,
            # The largest average amount, raised by two standard errors of its logarithm.
            "largest": (some.mean * some.row_weight).max() * exp(2 / np.sqrt(shape.sum())),
            "rate_information": trust * total,
            "rate_score": trust * (score + total * log_rate - shape * elasticity * own),
            "rate_coupling": trust * shape * elasticity,
            "rate_group": cells.by_group(trust * total),
            "rate_centre": centre,
            "eta_centre": first.solution.coefficients[first.design.origin],
            "row_size": size - size.mean(),
            "cell_group": cells.rows.group,
        }
        rough = np.zeros(observations.n_groups)
        rough[cells.rows.group] = rate
        return cls(LOG, fitted=noise.fitted, data=data, rough=rough)

    def total_variance(self, cells: Cells) -> tuple[float, float]:
        """Of the total of all rows: the part from the sizes of the amounts, and all of it."""
        count, groups = self.data["count"], cells.moments
        squares = (groups.weight * groups.mean) ** 2
        sizes = ratio(squares, self.data["shape"]).sum()
        return sizes, sizes + squares @ ratio(1 - ratio(count, groups.n), count)

    def priors(self, observations: Observations) -> list[tuple[Prior, ArrayLike]]:
        """The hyperpriors of the population of ln λ."""
        centre, free = self.data["rate_centre"], "does not depend on the units"
        meanings = (
            "the typical log rate at which rows are other than zero",
            "how far that rate leans on the group’s mean",
            "how far it leans on the size of the group’s rows",
            "how much it otherwise differs between groups",
        )
        rate = Prior("zero_rate", r"\gamma_0", meanings[0], default("normal", centre, 2))
        lean = Prior("zero_lean", r"\gamma_1", meanings[1], default("normal", 0.5, 0.5), basis=free)
        size = Prior("zero_size", r"\gamma_2", meanings[2], default("normal", 0, 0.5), basis=free)
        between = Prior(
            "zero_between", r"\kappa_0", meanings[3], default("half-normal", 0.75), 0, basis=free
        )
        return [(rate, centre), (lean, 0.5), (size, 0.0), (between, 0.3)]

    def starts(self) -> dict[str, tuple[ArrayLike, ArrayLike]]:
        """The start and scale of each group's standardised ln λ."""
        return {"zero_z": (np.zeros(len(self.data["row_size"])), 1.0)}

    @staticmethod
    def observe(data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """Which rows are zero, and a gamma quasi-likelihood for the average of the others."""
        import pymc as pm
        import pytensor.tensor as pt

        group, lean = data.cell_group, priors.declare("zero_lean")
        level = priors.declare("zero_rate") + priors.declare("zero_size") * data.row_size
        level, between = level - lean * data.eta_centre, priors.declare("zero_between")
        # Each group's departure is measured from its approximate conditional posterior.
        typical = level[group] + lean * eta
        score = data.rate_score + data.rate_coupling * eta - data.rate_information * typical
        precision = data.rate_group + between**-2
        own = pt.zeros_like(precision)[group].inc(score) / precision
        own += pm.Flat("zero_z", shape=data.row_size.shape) / pt.sqrt(precision)
        pm.Potential("rates", -((own / between) ** 2 + pt.log(precision * between**2)).sum() / 2)
        pm.Deterministic("occurrence", level + own)

        rate, mean = pt.exp(typical + own[group]), pt.exp(eta)
        chance = -pt.expm1(-rate * data.paid_weight)
        zeros = data.count * pt.log(chance) - rate * data.idle_weight
        amounts = data.shape * (pt.log(chance) - eta - data.paid * chance / mean)
        pm.Potential("cells", (zeros + amounts).sum())
        beyond = pt.maximum(eta + pt.log(data.paid_weight / chance / data.largest), 0) / _BEYOND
        pm.Potential("unseen_amounts", -(pt.eq(data.count, 0) * beyond**2).sum() / 2)
        add_level_priors(data, mean)

    def fresh(self, hyper: Draws, rng: np.random.Generator, size: int) -> Draws:
        """Rates from their population."""
        sizes = self.data["row_size"] if size == len(self.data["row_size"]) else np.zeros(size)
        level = hyper["zero_rate"] - hyper["zero_lean"] * self.data["eta_centre"]
        noise = hyper["zero_between"][:, None] * rng.standard_normal((len(level), size))
        return {"occurrence": level[:, None] + hyper["zero_size"][:, None] * sizes + noise}

    def _paid(self, weight: Array, p: Draws) -> tuple[Array, Array]:
        """The chance that a row is not zero, and then its squared coefficient of variation."""
        chance = chance_of(weight * exp(p["occurrence"] + p["zero_lean"] * p["location"]))
        mean = self.mean(weight, p)
        return chance, self.fitted.of_row(mean, weight / chance, p["multiplier"]) / mean**2

    def variance(self, weight: Array, p: Draws) -> Array:
        """Of a row, zero or not."""
        chance, spread = self._paid(weight, p)
        return self.mean(weight, p) ** 2 * (spread + 1 - chance) / chance

    def _amount(self, weight: Array, p: Draws) -> tuple[Array, Any]:
        chance, spread = self._paid(weight, p)
        return chance, stats.gamma(1 / spread, scale=self.mean(weight, p) / chance * spread)

    def cdf(self, y: Array, weight: Array, p: Draws) -> tuple[Array, Array]:
        """Of a zero or a gamma. A refund counts as a zero."""
        chance, amount = self._amount(weight, p)
        upto = 1 - chance * amount.sf(y)
        return np.where(y > 0, upto, 0), upto

    def simulate(self, rng: np.random.Generator, weight: Array, p: Draws) -> Array:
        """A zero or a gamma."""
        chance, amount = self._amount(weight, p)
        return (rng.uniform(size=chance.shape) < chance) * amount.rvs(random_state=rng)

    def plain(self, observations: Observations) -> list[str]:
        """The same two parts, with each group's rate sampled as it stands."""
        _, b, c = (number(part, 4) for part in self.fitted.parts)
        return [
            "index = pd.factorize(group)[0]",
            "total = lambda values: np.bincount(cell, values, len(cells))",
            "size = np.log(pd.Series(w).groupby(index[cell]).mean().values)",
            'own = pooled("rates", len(size), zero_between) + zero_size * (size - size.mean())',
            f"centred = eta - {number(self.data['eta_centre'])}",
            "rate = pt.exp(zero_rate + zero_lean * centred + own[index])",
            "count, paid = total(x > 0), total(w * (x > 0))",
            "row_weight = np.where(count > 0, paid / count.clip(1), w.mean())",
            "chance = -pt.expm1(-rate * row_weight)",
            'pm.Potential("zeros", (count * pt.log(chance) - rate * (volume - paid)).sum())',
            "# The variance's numbers, and rough rates, were fitted to these rows beforehand.",
            f"s = {by_group(observations.labels, self.fitted.multiplier, 1)}",
            f"rough = {by_group(observations.labels, self.rough, 0)}",
            "v = (x > 0) * w / -np.expm1(-rough[cell] * w)",
            f"variance = s * ({b} * total(v**2) + {c} * total(v)) / (total(v) ** 2 + 1e-100)",
            f"variance += {_STEADIEST} * np.exp(-rough * row_weight) / count.clip(1) + 1e-100",
            "# A gamma quasi-likelihood of the average of the rows that are not zero.",
            "mu, y = pt.exp(eta) / chance, total(w * x) / (paid + 1e-100)",
            'pm.Potential("amounts", -((count > 0) / variance * (y / mu + pt.log(mu))).sum())',
            "# Where every row is zero, amounts are unlikely to be far above any that were seen.",
            f"beyond = pt.maximum(pt.log(mu * row_weight / {self.data['largest']:.2g}), 0)",
            f'pm.Potential("unseen", -((count == 0) * (beyond / {_BEYOND}) ** 2).sum() / 2)',
            "m = pt.exp(long_run)",
        ]

    def describe(self, observations: Observations) -> Description:
        """The zeros, and the two moments of the other rows."""
        variance = self.variance_equation(observations).replace(
            "(x_{ij})", r"(\pi_{ij} x_{ij} \mid x_{ij} > 0)", 1
        )
        return replace(
            super().describe(observations),
            likelihood=(
                r"\text{P}(x_{ij} > 0) = \pi_{ij} = 1 - e^{-r_j w_{ij}}, \quad \ln r_j \sim "
                r"\text{Normal}(\gamma_0 + \gamma_1 \tilde\eta_j + \gamma_2 \tilde w_j,\ \kappa_0)",
                r"\text{E}(x_{ij}) = m_j, \quad "
                + variance.replace("/ w_{ij}", r"\pi_{ij} / w_{ij}"),
            ),
        ) + Description(
            symbols={
                r"\pi_{ij}": "the chance that the row is other than zero",
                "r_j": "the rate, per unit of weight, behind that chance",
                r"\tilde\eta_j, \tilde w_j": "the predictor and log average weight, centred",
            },
            assumptions=(
                "A group of nothing but zeros is unlikely to have amounts far above all others’.",
            ),
        )


def _rough_rates(cells: Cells, count: Array, weight: Array, idle: Array) -> tuple[Array, float]:
    """Each cell's ln λ by a pooled fit to the zeros alone, and their centre."""
    observations = cells.observations
    share = np.clip(count.sum() / len(observations), 1e-9, 0.99)
    design = Design([Intercept(), Factor.of(observations, str(observations.levels.columns[0]))])
    start = np.log(-np.log1p(-share) / np.median(observations.moments.row_weight))
    model = Penalised(design, design.matrix(cells.rows), start)
    for _ in range(_ITERATIONS):
        score, information = rate_score(np.exp(model.predictor), count, weight, idle)
        model.update(information, model.predictor + ratio(score, information), 1.0, rounds=2)
    return model.predictor, float(model.coefficients[design.origin])
