"""Limited expected values, increased limit factors and deductible credits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from shoal.analysis.kaplan_meier import kaplan_meier
from shoal.arrays import Array, Draws
from shoal.checks.validation import Validation
from shoal.models.draws import ModelDraws
from shoal.models.fit import Fit, interval
from shoal.models.losses import LossLikelihood
from shoal.models.observations import TOTAL, Observations
from shoal.models.structure.regression import Regression

LIMITS, DEDUCTIBLES, CURVES = 7, 5, 6
"""The most limits and deductibles that are tabulated, and groups whose curves are drawn."""
_FIGURES = ["estimate", "lower", "upper"]
_DRAWS, _CURVE_DRAWS, _CURVE_ROWS, _POINTS, _STEPS = 1_000, 200, 60, 60, 400
"""The draws behind the tables and behind the curves; the rows over which a fitted curve is
averaged; its points; and the most steps kept of a Kaplan–Meier curve."""


@dataclass(frozen=True)
class Limits:
    """In each frame, `group` is a position among the groups, or `TOTAL`. All figures are for a loss
    above the smallest deductible, and estimate, lower and upper are a mean and its 95% interval."""

    smallest_deductible: float
    largest_limit: float
    """What the estimates are limited to."""
    stated: bool
    """Whether that is a limit that the user gave, and not one set from the largest loss."""
    basic_limit: float
    censored: int
    """The losses that reached their limits."""
    limited: pd.DataFrame
    """group, limit, and the figures of the limited expected value."""
    factors: pd.DataFrame
    """The same for its ratio to that at the basic limit."""
    credits: pd.DataFrame
    """group, deductible, and the share of the cost that it removes."""
    families: pd.DataFrame
    """`Validation.tails`, with the `factor` of all groups at the largest limit."""
    parameters: pd.DataFrame
    """group, name, and the posterior median and interval of the tail's textbook parameters."""
    curves: pd.DataFrame
    """group, loss, and the figures of the fitted survival function."""
    steps: pd.DataFrame
    """group, loss and survival of the Kaplan–Meier estimates."""


def limits_of(validation: Validation) -> Limits | None:
    """The tables of the recommended model; None unless the rows have limits or deductibles.

    With L(x) the mean of min(loss, x), basic limit B, largest limit U and smallest deductible D:

        increased limit factor at x = L(x) / L(B)
        credit for deductible d = 1 − (L(U) − L(d)) / (L(U) − L(D))
    """
    fit, tails = validation.fits[validation.recommended], validation.tails
    observations, bounds = fit.observations, fit.observations.bounds
    if bounds is None or tails is None:
        return None
    limits, basic = _limits(observations)
    deductibles, few = _deductibles(observations), fit.thin(_DRAWS)
    means = {amount: limited_means(few, amount) for amount in {*limits, *deductibles}}
    estimates = _with_all(fit.expected, observations)
    top = means[bounds.ceiling]
    # What is paid under the smallest deductible, on a loss that may be zero.
    cost = top - limited_means(few, bounds.floor) if bounds.floor else top
    ends = (bounds.ceiling, basic)
    rivals = [validation.fits[name].thin(_CURVE_DRAWS) for name in tails.index]
    factor = [
        np.divide(*(limited_means(each, x)[:, TOTAL] for x in ends)).mean() for each in rivals
    ]
    return Limits(
        bounds.floor,
        bounds.ceiling,
        bounds.stated,
        basic,
        int((observations.y >= bounds.limit).sum()),
        _figures("limit", {limit: means[limit] for limit in limits} | {bounds.ceiling: estimates}),
        _figures("limit", {limit: means[limit] / means[basic] for limit in limits}),
        _figures("deductible", {d: 1 - (top - means[d]) / cost for d in deductibles}),
        tails.assign(factor=factor),
        _parameters(fit),
        *_curves(fit),
    )


def limited_means(drawn: ModelDraws, limit: float) -> Array:
    """Draws by groups of the mean of min(loss, limit), with all together as a last column."""
    model = drawn.model
    assert isinstance(model, Regression)

    def parameters(draws: Draws, group: Array) -> Draws:
        return model.group_parameters(draws, group) | {"limit": np.array(limit)}

    return _with_all(model.long_run.expected(drawn.draws, parameters), drawn.observations)


def _with_all(means: Array, observations: Observations) -> Array:
    n = observations.moments.n
    return np.column_stack([means, means @ n / n.sum()])


def _figures(name: str, draws: dict[float, Array]) -> pd.DataFrame:
    tables = []
    for amount, values in draws.items():
        figures = dict(zip(_FIGURES, (values.mean(axis=0), *interval(values)), strict=True))
        groups = [*range(values.shape[1] - 1), TOTAL]
        tables.append(pd.DataFrame({"group": groups, name: amount} | figures))
    return pd.concat(tables, ignore_index=True)


def _commonest(amounts: Array) -> list[float]:
    values, counts = np.unique(amounts, return_counts=True)
    return values[np.argsort(-counts, kind="stable")].tolist()


def _round(amounts: Array) -> list[float]:
    """The nearest amounts of the kind that policies have: 1, 2.5 or 5 times a power of ten."""
    power = 10.0 ** np.floor(np.log10(amounts))
    steps = np.array([1, 2.5, 5, 10])
    nearest = steps[np.abs(np.log(amounts / power)[:, None] - np.log(steps)).argmin(axis=1)]
    return [float(f"{x:.3g}") for x in nearest * power]


def _filled_up(
    own: list[float], count: int, quantiles: list[float], observations: Observations
) -> list[float]:
    """The data's own amounts, then round ones near these quantiles of the losses, up to `count`."""
    bounds = observations.loss_bounds
    losses = observations.y[observations.y > bounds.floor]
    rounds = _round(np.quantile(losses, quantiles))
    rounds = [x for x in rounds if bounds.floor < x < bounds.ceiling] or [float(losses.min())]
    return list(dict.fromkeys([*own, *rounds]))[: max(len(own), count)]


def _limits(observations: Observations) -> tuple[list[float], float]:
    """The commonest limits and the largest, filled up with round ones; and the basic limit, which
    is the commonest unless that is the largest."""
    bounds = observations.loss_bounds
    own = [x for x in _commonest(bounds.limit) if x < bounds.ceiling][: LIMITS - 1]
    chosen = _filled_up(own, 4, [0.9, 0.99, 0.75, 0.999, 0.5], observations)
    return sorted({*chosen, bounds.ceiling}), chosen[0]


def _deductibles(observations: Observations) -> list[float]:
    """The commonest above the smallest, filled up with round ones."""
    bounds = observations.loss_bounds
    own = [x for x in _commonest(bounds.deductible) if x > bounds.floor][:DEDUCTIBLES]
    return sorted(_filled_up(own, 3, [0.25, 0.1, 0.5, 0.75], observations))


def _parameters(fit: Fit) -> pd.DataFrame:
    """Each group's textbook parameters. With covariates a group has no single scale, so none."""
    likelihood, columns = fit.likelihood, ["group", "name", *_FIGURES]
    assert isinstance(likelihood, LossLikelihood)
    if fit.observations.covariates or fit.observations.combinations:
        return pd.DataFrame(columns=columns)
    draws = fit.thin(_DRAWS).draws
    p = fit.model.group_parameters(draws, slice(None))
    natural = likelihood.parameters(p | {"location": fit.model.group_locations(draws)})
    found = [
        (group, name, np.median(values), *interval(values))
        for name, each in likelihood.textbook(*np.broadcast_arrays(*natural)).items()
        for group, values in enumerate(each.T)
    ]
    return pd.DataFrame(found, columns=columns)


def _curves(fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fitted and the Kaplan–Meier survival of the largest groups, and of all together."""
    observations, few, curves, steps = fit.observations, fit.thin(_CURVE_DRAWS), [], []
    bounds, largest = observations.loss_bounds, np.argsort(-observations.moments.n, kind="stable")
    shown = sorted(largest[: CURVES - 1]) if observations.n_groups > 1 else []
    for group in (*shown, TOTAL):
        rows = observations if group == TOTAL else observations.take(observations.group == group)
        own = rows.loss_bounds
        estimate = kaplan_meier(rows.y, own.deductible, own.limit)
        estimate = estimate[estimate["loss"] > 0]
        if estimate.empty:
            continue
        # Keep every step of the tail, and fewer toward the start.
        kept = len(estimate) - np.unique(np.geomspace(1, len(estimate), _STEPS).round().astype(int))
        steps.append(estimate.iloc[np.sort(kept)][["loss", "survival"]].assign(group=group))
        amounts = np.geomspace(estimate["loss"].min(), rows.y.max(), _POINTS)
        # The estimate starts from the group's own smallest deductible.
        start = np.array(max(own.deductible.min(), bounds.floor))
        order = np.argsort(rows.group, kind="stable")
        some = rows.take(
            order[((np.arange(_CURVE_ROWS) + 0.5) * len(rows) / _CURVE_ROWS).astype(int)]
        )
        p = fit.model.row_parameters(few.draws, replace(some, time=None))
        p |= {"deductible": start, "limit": np.array(np.inf)}
        fitted = np.column_stack(
            [1 - fit.likelihood.cdf(x, some.weight, p)[1].mean(axis=1) for x in amounts]
        )
        figures = dict(zip(_FIGURES, (fitted.mean(axis=0), *interval(fitted)), strict=True))
        curves.append(pd.DataFrame({"group": group, "loss": amounts} | figures))
    return pd.concat(curves, ignore_index=True), pd.concat(steps, ignore_index=True)
