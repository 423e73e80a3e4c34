"""Actual against expected totals, with predictive intervals and scores from one distribution."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from shoal.analysis.monitoring.forecast import Forecast
from shoal.arrays import Array
from shoal.checks.expectation import Expectation
from shoal.checks.measures import critical
from shoal.checks.totals import Totals, amount_scores, count_scores
from shoal.models.moments import ratio

_HALVINGS, _FARTHEST = 40, 3.0
"""Steps of bisection, which fix a limit to 12 digits; and the cap on a draw's change in the log of
an expected total, so that one wild draw cannot decide the variance."""


@dataclass(frozen=True, eq=False)
class Cut:
    """A division of the rows into classes: `codes` gives each row's position in `labels`. If the
    classes are `ordered`, each run of adjacent ones is tested too."""

    variable: str
    labels: list[str]
    codes: Array
    ordered: bool = False


class Comparison:
    """Compares one quantity's actual totals with its forecast, over the classes of any `Cut`."""

    def __init__(self, forecast: Forecast) -> None:
        self.forecast, self.observations = forecast, forecast.observations
        mean = forecast.mean
        self._rows = Totals.of(
            self.observations, Expectation(mean, forecast.variance, mean[None], 1)
        )

    def totals(self, cut: Cut) -> Totals:
        """Each class's totals. Here `draws` holds departures from the expected total, to first
        order in the uncertain effects."""
        n, size = len(self.observations), len(cut.labels)
        member = sparse.csr_array((self.observations.weight, (cut.codes, np.arange(n))), (size, n))
        moves = [(member @ matrix) @ draws for matrix, draws in self.forecast.sources]
        return replace(self._rows.pooled(cut.codes, size), draws=np.sum(moves, axis=0))

    def table(self, cut: Cut, totals: Totals) -> pd.DataFrame:
        """Each class that has rows, with its 95% predictive interval."""
        own = totals.robust_variance(self.observations.counted)
        variance = own + self._parameter_variance(totals)
        lower, upper = (self._limit(totals, variance, side) for side in (-1, 1))
        table = pd.DataFrame({"variable": cut.variable, "level": cut.labels})
        table = table.assign(n=totals.rows.astype(int), **_sums(totals), lower=lower, upper=upper)
        table["outside"] = ~table["actual"].round(9).between(lower.round(9), upper.round(9))
        return table[totals.rows > 0]

    def tests(self, cut: Cut, totals: Totals, level: float = 0.0) -> pd.DataFrame:
        """For each class or run of classes: its normal `score`, and its gap as a `share` of
        `_size`.

        `level` is the overall gap that is first allowed for: a share, or if signed a difference.
        """
        first = last = np.arange(len(cut.labels))
        if cut.ordered and len(cut.labels) > 2:
            totals, first, last = totals.runs()
        # As in `checks/totals.py`, the variance of amounts is at least the largest squared
        # residual, so that one large amount cannot make a class stand out.
        counted = self.observations.counted
        least = 0 if counted or self.observations.kind == "known-se" else totals.largest
        own = np.maximum(totals.robust_variance(counted), least)
        parameters = self._parameter_variance(totals)
        if self.forecast.signed:
            expected = totals.expected + level * totals.volume
        else:
            expected = totals.expected * (1 + level)
            own, parameters = own * max(1 + level, 1) ** 2, parameters * (1 + level) ** 2
        if self.observations.kind == "proportion":
            expected = expected.clip(max=totals.volume * (1 - 1e-9))
        totals = replace(totals, expected=expected)
        table = pd.DataFrame({"variable": cut.variable, **_sums(totals)})
        table["first"], table["last"] = (np.array(cut.labels)[at] for at in (first, last))
        table["score"] = self._score(totals.actual, totals, own + parameters)
        table["share"] = ratio(np.abs(totals.actual - expected), self._size(totals))
        return table[totals.rows > 0]

    def _size(self, totals: Totals) -> Array:
        """What a gap is measured against: the total or, for measurements, the rows' spread."""
        if self.forecast.logged:
            return totals.volume
        if self.observations.kind not in ("mean", "known-se"):
            return np.abs(totals.expected)
        spread = np.sqrt(totals.variance * totals.rows)
        return spread if self.forecast.signed else np.minimum(spread, totals.expected)

    def _parameter_variance(self, totals: Totals) -> Array:
        """The variance of the expected total, from the parameters and the periods."""
        if self.forecast.signed or self.observations.kind == "proportion":
            return totals.draws.var(axis=1)
        relative = ratio(totals.draws, totals.expected[:, None]).clip(max=_FARTHEST)
        return np.exp(relative).var(axis=1) * totals.expected**2

    def _score(self, actual: Array, totals: Totals, variance: Array) -> Array:
        mean, trials = totals.expected, totals.volume
        with np.errstate(all="ignore"):
            if self.observations.kind == "proportion":
                # For a variance between a binomial's and a Poisson's, use a binomial of fewer
                # trials.
                scale = (variance / (mean * (1 - mean / trials))).clip(min=1)
                scale = np.where(variance < np.minimum(mean, trials - mean), scale, 1)
                count = np.where(scale > 1, actual / scale, actual.round(6))
                found = count_scores(count, mean / scale, variance / scale**2, trials / scale)
            elif self.observations.counted:
                found = count_scores(actual.round(6), mean, variance)
            elif self.forecast.signed:
                found = (actual - mean) / np.sqrt(variance)
            else:
                found = amount_scores(actual, mean, variance)
        return np.nan_to_num(found)

    def _limit(self, totals: Totals, variance: Array, side: int) -> Array:
        """The furthest actual total whose score is within the 95% limit, by bisection."""
        near = totals.expected
        far = near + side * (10 * np.sqrt(variance) + self.observations.counted)
        most = totals.volume if self.observations.kind == "proportion" else np.inf
        far = far if self.forecast.signed else far.clip(0, most)
        for _ in range(_HALVINGS):
            middle = (near + far) / 2
            inside = side * self._score(middle, totals, variance) <= critical(0.05)
            near, far = np.where(inside, middle, near), np.where(inside, far, middle)
        if self.observations.counted:
            return side * np.floor(side * near + 1e-5) + 0.0
        return near if self.forecast.signed else np.where(far == 0, 0, near)


def _sums(totals: Totals) -> dict[str, Array]:
    return {name: getattr(totals, name) for name in ("volume", "actual", "expected")}
