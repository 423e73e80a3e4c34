"""Single losses, truncated at their deductibles and censored at their limits.

With survival function S and density f, a loss x above its deductible d contributes f(x) / S(d), or
S(u) / S(d) if it reached its limit u (Klugman, Panjer and Willmot, Loss Models).

Every family has the same two parameters. The predictor is the log of the median excess over the
smallest deductible, and `sigma` is a shape that rises with the weight of the tail. The data fix
these two almost independently, however much of the distribution the deductibles hide, which is not
so of the textbook parameters.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from shoal import words
from shoal.arrays import Array, Draws
from shoal.inference import elementary
from shoal.models.bounds import REACH
from shoal.models.description import Description
from shoal.models.likelihood import Likelihood
from shoal.models.literals import by_group, number
from shoal.models.moments import moments, ratio
from shoal.models.observations import Observations
from shoal.models.priors import Hyperpriors
from shoal.models.quadrature import gauss_points

LN2 = float(np.log(2))
DEDUCTIBLE, LIMIT = "(deductible)", "(limit)"
"""The columns that `model.py` adds to the rows."""
POOLED_ROWS = 5
"""How many rows the overall share of zero losses is worth, beside a group's own."""
_TINY, _HUGE = 1e-300, 1e150
"""Stand-ins for a deductible of zero and an infinite limit, whose logs and squares are finite."""
_AT_DEDUCTIBLE = 0.01
"""Rounding can put a loss exactly at its deductible. It then ranks within this lowest share."""
_BIN_WIDTH = 0.8
"""The width of the bins in `gauss_points`, in standard deviations of a cell's log losses."""
_FAR_BELOW = -1e9
"""Stands for the log of a floor of zero."""
_SHARED = ("exp", "log", "log1p", "expm1")
NUMPY = SimpleNamespace(
    **{name: getattr(np, name) for name in _SHARED},
    softplus=special.softplus,
    log_ndtr=special.log_ndtr,
)


@dataclass(frozen=True, eq=False)
class LossLikelihood(Likelihood):
    """A family gives its formulas in terms of two `natural` parameters, a and b. Those that take
    `xp` find their functions there, so that one formula serves NumPy and PyTensor.

    A row's `deductible` and `limit` come among its parameters; without them, the floor and the
    ceiling apply. Where some losses are zero, `positive` is each group's chance of another.
    Where groups have ceilings of their own, those come as `ceiling`.
    """

    floor: float = 0.0
    ceiling: float = np.inf

    spread = "by group"
    extras = ("positive", "ceiling")
    heavy_populations = True
    spread_scale = 0.3
    """A mean is very sensitive to the shape, so a thin group should borrow it. The prior's long
    tail still lets an ample group stand apart."""
    most_crossed_spreads = 200

    survival_tex: ClassVar[str]
    symbols_tex: ClassVar[str]
    shape_meaning: ClassVar[str]
    plain_formulas: ClassVar[tuple[str, str]]
    """For `model.py`: the log survival function and the log density, of x, eta and sigma."""

    @staticmethod
    @abstractmethod
    def natural(eta: Any, sigma: Any, log_floor: Any, xp: Any) -> tuple[Any, Any]:
        """The parameters a and b."""

    @staticmethod
    @abstractmethod
    def log_survival(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """The log of the chance of a loss above x, up to a constant."""

    @staticmethod
    @abstractmethod
    def log_pdf(x: Any, floor: Any, a: Any, b: Any, xp: Any) -> Any:
        """The log density at x, up to the same constant."""

    @abstractmethod
    def exceeded(self, log_survival: Array, a: Array, b: Array) -> Array:
        """The inverse of `log_survival`."""

    @abstractmethod
    def limited_moment(self, power: int, low: Array, high: Array, a: Array, b: Array) -> Array:
        """The mean of min(X, high) to the first or second power, given that X exceeds `low`."""

    @abstractmethod
    def textbook(self, a: Array, b: Array) -> Draws:
        """The parameters under their usual names."""

    @property
    def statistic(self) -> Literal["mean", "median"]:
        """A limited mean is bounded, so its posterior has a mean."""
        return "mean"

    @property
    def log_floor(self) -> float:
        """The log of the smallest deductible."""
        return float(np.log(self.floor)) if self.floor else _FAR_BELOW

    def parameters(self, p: Draws) -> tuple[Array, Array]:
        """a and b, held within the range in which they can be computed with."""
        eta, sigma = p["location"].clip(-200, 200), p["sigma"].clip(1e-6, 50)
        return self.natural(eta, sigma, self.log_floor, NUMPY)

    def _bounds(self, p: Draws) -> tuple[Array, Array]:
        low = np.maximum(p.get("deductible", self.floor), _TINY)
        return low, np.asarray(p.get("limit", np.inf))

    def _positive(self, p: Draws) -> Array:
        """A zero can be recorded only under the smallest deductible."""
        return np.where(p.get("deductible", self.floor) <= self.floor, p.get("positive", 1.0), 1.0)

    def _beyond(self, x: Array, p: Draws) -> Array:
        """The log of the chance that a loss above its deductible exceeds x."""
        (low, _), natural = self._bounds(p), self.parameters(p)
        with np.errstate(all="ignore"):
            own, base = (self.log_survival(v, self.floor, *natural, NUMPY) for v in (x, low))
            return np.nan_to_num(own - base, nan=-np.inf).clip(-1e100, 0)

    def _moment(self, power: int, p: Draws) -> Array:
        low, high = self._bounds(p)
        high = np.minimum(high, p.get("ceiling", self.ceiling))
        with np.errstate(all="ignore"):
            moment = self.limited_moment(power, low, high, *self.parameters(p))
        return self._positive(p) * np.fmin(np.fmax(moment, low**power), high**power)

    def mean(self, weight: Array, p: Draws) -> Array:
        """The mean of the recorded amount: above the row's deductible, and cut off at its limit."""
        return self._moment(1, p)

    def variance(self, weight: Array, p: Draws) -> Array | None:
        """The variance of the recorded amount."""
        mean = self._moment(1, p)
        return np.maximum(self._moment(2, p) - mean**2, 1e-14 * mean**2)

    def log_density(self, y: Array, weight: Array, p: Draws) -> Array:
        """For a loss at its limit, and for a zero, the log of its probability."""
        (low, high), natural, positive = self._bounds(p), self.parameters(p), self._positive(p)
        x = np.maximum(y, low)
        with np.errstate(all="ignore"):
            density = self.log_pdf(x, self.floor, *natural, NUMPY)
            density = density - self.log_survival(low, self.floor, *natural, NUMPY)
            if (y >= high).any():
                density = np.where(y >= high, self._beyond(x, p), density)
            density = np.where(y > 0, density + np.log(positive), np.log1p(-positive))
        return np.nan_to_num(density, nan=-1e100, neginf=-1e100)

    def cdf(self, y: Array, weight: Array, p: Draws) -> tuple[Array, Array]:
        """P(X < y) and P(X ≤ y), which differ at zero, at the deductible and at the limit."""
        low, high = self._bounds(p)
        upto = 1 - self._positive(p) * np.exp(self._beyond(np.maximum(y, low), p))
        below = np.where(y > 0, upto, 0.0)
        upto = np.where((y == low) & (y > 0), upto + _AT_DEDUCTIBLE * self._positive(p), upto)
        return below, np.where(y >= high, 1.0, upto)

    def simulate(self, rng: np.random.Generator, weight: Array, p: Draws) -> Array:
        """A recorded amount for each draw and row."""
        return self.draw(rng, p)

    def draw(self, rng: np.random.Generator, p: Draws, index: Array | slice = slice(None)) -> Array:
        """By inverting the survival function. `index` picks, and may repeat, the parameters."""
        (low, high), natural = self._bounds(p), self.parameters(p)
        with np.errstate(all="ignore"):
            base = self.log_survival(low, self.floor, *natural, NUMPY)
            each = np.broadcast_arrays(base, self._positive(p), *natural)
            base, positive, a, b = (x[index] for x in each)
            chance = (1 - rng.random(base.shape)) / positive
            loss = self.exceeded(base + np.log(chance.clip(max=1)), a, b)
        return np.fmin(np.fmax(loss, low), np.minimum(high, _HUGE)) * (chance <= 1)

    def distribution(self, weight: Array, p: Draws) -> Any:
        """SciPy has none that is both truncated and censored; the methods above stand in."""
        raise NotImplementedError

    def complete(self, draws: Draws, observations: Observations, rng: np.random.Generator) -> Draws:
        """Any ceilings, and each group's chance that a loss is not zero, from its conjugate beta
        posterior."""
        size, own = len(draws["location"]), observations.loss_bounds.ceilings
        found = {} if own is None else {"ceiling": np.tile(own, (size, 1))}
        if observations.y.all():
            return found
        rows = observations.detailed
        able = rows.loss_bounds.deductible <= self.floor
        n, zeros = (np.bincount(rows.group, x, rows.n_groups) for x in (able, rows.y == 0))
        overall = (zeros.sum() + 0.5) / (n.sum() + 1)
        shapes = n - zeros + POOLED_ROWS * (1 - overall), zeros + POOLED_ROWS * overall
        return found | {"positive": rng.beta(*shapes, (size, len(n))).clip(1e-12)}

    def typical(self, draws: Draws) -> Draws:
        """For a new group, the median over groups of each of the `extras`."""
        return {name: np.median(draws[name], axis=1) for name in self.extras if name in draws}

    def working(self, observations: Observations) -> Array:
        """The log of each loss's excess over the floor; the median for one that has none."""
        excess = observations.y - self.floor
        return np.log(np.where(excess > 0, excess, np.median(excess[excess > 0])))

    def absorb(self, rows: Observations, offset: Array) -> Observations:
        """By scaling every excess over the floor. That is exact for the Pareto, and for any family
        with no floor; otherwise it is right for the median."""

        def scaled(amount: Array) -> Array:
            return np.where(amount > 0, self.floor + (amount - self.floor) * np.exp(-offset), 0)

        own = rows.loss_bounds
        bounds = replace(own, deductible=scaled(own.deductible), limit=scaled(own.limit))
        return replace(rows, y=scaled(rows.y), bounds=bounds)

    def summarise(self, observations: Observations, cell: Array, size: int) -> dict[str, ArrayLike]:
        """Quadrature points at which `observe` evaluates the log density and the log survival
        function. A loss at its limit u adds ln S(u), and a deductible d subtracts ln S(d), so the
        deductibles' points have negative weights."""
        bounds, y = observations.loss_bounds, observations.y
        cut, truncated = y >= bounds.limit, (y > 0) & (bounds.deductible > 0)
        logs = moments(np.log(y[y > 0]), np.ones(np.count_nonzero(y)), cell[y > 0], size)
        width = _BIN_WIDTH * np.sqrt(ratio(logs.squares, logs.weight))[cell]

        def points(amounts: Array, chosen: Array) -> tuple[Array, Array, Array]:
            owner, logs, weight = gauss_points(np.log(amounts[chosen]), cell[chosen], width[chosen])
            return owner, np.exp(logs).clip(min=self.floor), weight

        known, limits = points(y, (y > 0) & ~cut), points(y, cut)
        owner, amounts, weight = points(bounds.deductible, truncated)
        both = map(np.append, limits, (owner, amounts, -weight))
        names = ("cell", "amount", "weight")
        return (
            {f"density_{name}": x for name, x in zip(names, known, strict=True)}
            | {f"survival_{name}": x for name, x in zip(names, both, strict=True)}
            | {"floor": self.floor, "log_floor": self.log_floor}
        )

    @classmethod
    def compiled_as(cls) -> type[Likelihood]:
        """Each family has formulas of its own."""
        return cls

    @classmethod
    def observe(cls, data: Any, eta: Any, sigma: Any, link: str, priors: Hyperpriors) -> None:
        """The losses above zero."""
        import pymc as pm
        import pytensor.tensor as pt

        def log_ndtr(x: Any) -> Any:
            # Each branch sees only the side on which it is stable, so neither spoils the gradient.
            low, high = pt.minimum(x, 0) / 2**0.5, pt.maximum(x, 0) / 2**0.5
            left = pt.log(pt.erfcx(-low) / 2) - low**2
            return pt.switch(x < 0, left, pt.log1p(-pt.erfc(high) / 2))

        shared = {name: getattr(pt, name) for name in _SHARED}
        xp = SimpleNamespace(**shared, softplus=pt.softplus, log_ndtr=log_ndtr)
        a, b = cls.natural(eta, sigma, data.log_floor, xp)
        # The points are many, and their amounts and scales are never zero or infinite.
        xp.exp, xp.log, xp.log1p = elementary.exp, elementary.log, elementary.log1p
        for name, formula in (("density", cls.log_pdf), ("survival", cls.log_survival)):
            cell, x, weight = (getattr(data, f"{name}_{k}") for k in ("cell", "amount", "weight"))
            pm.Potential(name, (weight * formula(x, data.floor, a[cell], b[cell], xp)).sum())

    def plain(self, observations: Observations) -> list[str]:
        """The same from the families' own `plain_formulas`, with the mean by quadrature."""
        survival, density = self.plain_formulas
        own, ceiling = observations.loss_bounds.ceilings, f"np.full(len(cells), {self.ceiling!r})"
        ceiling = ceiling if own is None else by_group(observations.labels, own, self.ceiling)
        lines = [
            f"floor = {self.floor!r}",
            f"ceiling = {ceiling}",
            "def log_survival(x, eta, sigma):",
            *(f"    {line}" for line in survival.splitlines()),
            "def log_pdf(x, eta, sigma):",
            *(f"    {line}" for line in density.splitlines()),
            f"deductible, limit = rows[[{DEDUCTIBLE!r}, {LIMIT!r}]].to_numpy().T",
            "for name, formula, amount, used, sign in [",
            '    ("rows", log_pdf, x, (x > 0) & (x < limit), 1),',
            '    ("censored", log_survival, limit, x >= limit, 1),',
            '    ("truncated", log_survival, deductible, (x > 0) & (deductible > 0), -1),',
            "]:",
            "    if used.any():",
            "        own = eta[cell[used]], sigma[cell[used]]",
            "        pm.Potential(name, sign * formula(amount[used], *own).sum())",
            "# The limited mean is the floor plus the area under the survival function.",
            f"excess = np.geomspace({number(self._least(observations))}, ceiling - floor, 400)",
            "chance = log_survival(floor + excess, long_run, sigma)",
            "chance = pt.exp(chance - log_survival(floor, long_run, sigma) if floor else chance)",
            "m = floor + (np.diff(excess, axis=0) * (chance[1:] + chance[:-1]) / 2).sum(axis=0)",
        ]
        if observations.y.all():
            return lines
        return [
            *lines,
            "# Some losses are zero. Each group's share of them is drawn toward the overall share.",
            "index = pd.factorize(group)[0]",
            "zeros = np.bincount(index[cell], x == 0, index.max() + 1)",
            "n = np.bincount(index[cell], deductible <= floor, index.max() + 1)",
            f"prior = {POOLED_ROWS} * (zeros.sum() + 0.5) / (n.sum() + 1)",
            f'm *= pm.Beta("positive", n - zeros + {POOLED_ROWS} - prior, zeros + prior)[index]',
        ]

    def _least(self, observations: Observations) -> float:
        """An excess too small to add anything to a mean."""
        return 1e-3 * float((observations.y - self.floor)[observations.y > self.floor].min())

    def describe(self, observations: Observations) -> Description:
        """The survival function, how the bounds enter, and what is reported."""
        bounds, zeros = observations.loss_bounds, not observations.y.all()
        # The amount is left out: it would give away the largest loss where that is withheld.
        own = "" if bounds.ceilings is None else " of their group"
        unlimited = (
            f"Each expected value is of losses limited to about {words.spelt(REACH)} times the "
            f"largest{own}: with no limit, a tail that is uncertain has no finite mean."
        )
        zero = (
            "A loss is zero with a chance for each group, which is drawn toward the overall share "
            f"as if that were {words.spelt(POOLED_ROWS)} more rows."
        )
        return Description(
            likelihood=(
                r"L_{ij} = \frac{f_j(x_{ij})}{S_j(d_{ij})} \text{ if } x_{ij} < u_{ij}, \quad "
                r"L_{ij} = \frac{S_j(u_{ij})}{S_j(d_{ij})} \text{ if } x_{ij} = u_{ij}",
                rf"S_j(x) = {self.survival_tex}",
                rf"M_j = D + e^{{\eta_j}}, \quad {self.symbols_tex}",
            ),
            expected=(
                r"m_j = D + \frac{1}{S_j(D)} \int_D^U S_j(x)\, dx"
                if not zeros
                else r"m_j = \pi_j \left(D + \frac{1}{S_j(D)} \int_D^U S_j(x)\, dx\right)",
            ),
            symbols={
                "x_{ij}": "loss i of group j, from the ground up and cut off at its limit",
                "d_{ij}, u_{ij}": "its deductible and its limit",
                "S_j, f_j": "the survival function and the density of a loss in group j",
                "D, U": "the smallest deductible, and the amount to which means are limited",
                "M_j": "the median of a loss above D",
                r"\sigma_j": self.shape_meaning,
                "m_j": "the mean of a loss above D, limited to U",
            }
            | ({r"\pi_j": "the chance that a loss is not zero"} if zeros else {}),
            assumptions=(
                "Losses are independent, and their size does not depend on the limit or the "
                "deductible that was chosen.",
                *[zero] * zeros,
            ),
            limits=(
                *[unlimited] * (not bounds.stated),
                "Figures beyond the bulk of the losses rest on the shape of the tail, which the "
                "data test only weakly.",
            ),
        )
