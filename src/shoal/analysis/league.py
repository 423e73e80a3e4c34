"""League tables: each group's rank, and whether it can be told from the average or a benchmark.

Ranks and chances are read from the joint posterior draws (Goldstein and Spiegelhalter 1996).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shoal.analysis.funnel import COVERAGES, Funnel, Shape, sampling_variance
from shoal.analysis.observations import limited
from shoal.analysis.periods import periods_of
from shoal.analysis.standardisation import mix_of, standardised
from shoal.arrays import Array
from shoal.models.fit import evenly, interval, product
from shoal.models.moments import ratio
from shoal.models.observations import JOINER
from shoal.scoring.axes import Labelled, RiskRows

if TYPE_CHECKING:
    from shoal.analysis.records import Analysis

WRONG_SIDE = 0.01
"""The greatest posterior chance that any group named as above or below is on the other side.

The aim is that at most 5% of runs name a group when none differs. That suggests 0.025 for each
side, but with many groups a heavy-tailed population lets the most extreme stand apart, so the limit
is stricter.
"""
_RANKED_NUMBERS, _FEWEST_DRAWS = 4_000_000, 1_000
"""Ranking sorts every draw, so draws × groups is held near the first number, with at least the
second number of draws."""


@dataclass(frozen=True)
class League:
    """The levels of one factor, compared."""

    factor: str
    """Its column. Where the groups are compared as they are, all the factors' columns."""
    reference: float
    """The benchmark, or else the average of the estimates by volume."""
    standardised: bool
    """Whether the estimates are at a common mix of the other factors and the covariates."""
    to_expected: bool
    """Whether every figure is a ratio to what `expected` gives."""
    long_run: bool
    """Whether the funnel allows for good and bad periods."""
    table: pd.DataFrame
    """In the order of the levels: group, volume, crude, estimate, lower, upper; rank (1 is the
    highest), rank_lower, rank_upper; chance_above; standing (`above`, `below` or `unclear`); and
    for the funnel, adjusted, effective_size, funnel_lower and funnel_upper."""
    funnel: Funnel


def leagues(
    analysis: "Analysis", withheld: Array | None = None, small: Mapping[str, Array] | None = None
) -> tuple[League, ...]:
    """One for each of crossed factors, and otherwise one of the groups.

    Under `suppress`, the `withheld` groups and `small` levels take no part, not even in the
    average or the mix: a gap in the ranks, or a total, would tell where they lie.
    """
    observations, spec = analysis.observations, analysis.spec
    every, factors = observations.detailed, [str(name) for name in observations.levels]
    hidden = np.zeros(observations.n_groups, bool) if withheld is None else withheld
    hidden = hidden[observations.combinations.group] if observations.combinations else hidden
    crossed = len(factors) > 1 and not observations.nested and not spec.catastrophe
    # Groups that are too many to list have no estimates of their own to rank.
    if hidden.all() or (observations.combinations and not crossed):
        return ()
    mix = None
    if crossed or (observations.covariates and not spec.catastrophe):
        shown = every.take(~hidden[every.group]) if hidden.any() else every
        mix = mix_of(RiskRows.of(shown), shown.against_tariff().weight)
    found = []
    fewest = 2 if spec.benchmark is None else 1  # A lone group is its own average.
    for columns in [[factor] for factor in factors] if crossed else [factors]:
        level, labels = (
            every.factor(columns[0]) if crossed else (np.arange(every.n_groups), every.labels)
        )
        listed = np.bincount(level, ~hidden) > 0
        if small and crossed:
            listed &= ~small[columns[0]]
        if listed.sum() >= fewest:
            found.append(_league(analysis, columns, level, labels, listed, hidden, mix))
    return tuple(found)


def standings(gaps: Array) -> tuple[Array, Array]:
    """Each column's chance of being above 0, and whether it is named `above` or `below`.

    The clearest are named first, for as long as all of those named are on their stated sides in
    99% of the draws (the excursion set of Bolin and Lindgren 2015). So the statement is about
    them all at once, however many groups were looked at.
    """
    chance = (gaps > 0).mean(axis=0)
    wrong = np.where(chance > 0.5, gaps <= 0, gaps >= 0)
    order = np.argsort(wrong.mean(axis=0), kind="stable")
    named = np.empty(len(chance), bool)
    named[order] = np.logical_or.accumulate(wrong[:, order], axis=1).mean(axis=0) <= WRONG_SIDE
    return chance, np.where(named, np.where(chance > 0.5, "above", "below"), "unclear")


def ranks(estimate: Array, draws: Array) -> dict[str, Array]:
    """The order of the estimates, from the highest, and each rank's 95% interval."""
    draws = evenly(draws, min(len(draws), max(_RANKED_NUMBERS // len(estimate), _FEWEST_DRAWS)))
    drawn = np.empty(draws.shape, np.int32)
    np.put_along_axis(drawn, np.argsort(-draws, axis=1), np.arange(1, len(estimate) + 1), axis=1)
    lower, upper = np.quantile(drawn, [0.025, 0.975], axis=0, method="inverted_cdf").astype(int)
    rank = np.argsort(np.argsort(-estimate, kind="stable")) + 1
    return {
        "rank": rank,
        "rank_lower": np.minimum(lower, rank),
        "rank_upper": np.maximum(upper, rank),
    }


def _league(
    analysis: "Analysis",
    columns: list[str],
    level: Array,
    labels: list[str],
    listed: Array,
    hidden: Array,
    mix: tuple[RiskRows, Array] | None,
) -> League:
    """`level` and `hidden` have an entry for each combination, and `listed` one for each level."""
    every, benchmark = analysis.observations.detailed, analysis.spec.benchmark
    cells = every.against_tariff().moments
    volume, weight = (np.bincount(level, w) for w in (cells.weight, cells.weight * ~hidden))
    estimate, draws = _figures(analysis, columns, level, mix)
    share = weight[listed] / weight[listed].sum()
    reference = float(estimate[listed] @ share) if benchmark is None else benchmark
    draws = draws[:, listed]
    gaps = draws - ((draws @ share)[:, None] if benchmark is None else benchmark)
    (lower, upper), (chance, standing) = interval(draws), standings(gaps)
    crude = ratio(np.bincount(level, cells.weight * cells.mean), volume, np.nan)
    table = pd.DataFrame({"group": labels, "volume": volume, "crude": crude})[listed].assign(
        estimate=estimate[listed],
        lower=lower,
        upper=upper,
        **ranks(estimate[listed], draws),
        chance_above=chance,
        standing=standing,
    )

    # The funnel: each level's point, and its variance if the level were truly at the reference.
    likelihood = analysis.multiplied[0].likelihood
    multiplies = likelihood.link.name != "identity" or likelihood.scale.log
    multiplies = multiplies and reference > 0 and bool((estimate > 0).all())
    adjusted = _adjusted(analysis, columns[-1], level, estimate, multiplies, bool(mix))
    scaling = reference / estimate if multiplies else None
    rng = np.random.default_rng(analysis.spec.seed)
    variance = sampling_variance(analysis.multiplied, level, scaling, rng)
    if not multiplies and every.tariff is not None:
        variance = variance * ratio(np.bincount(level, every.moments.weight), volume) ** 2
    whole = np.bincount(level, hidden) == 0  # The levels that hold no withheld group.
    if periods := periods_of(analysis.multiplied, columns[-1], level, multiplies):
        shown = np.where(listed & whole, volume, 0)
        adjusted = periods.removed_from(adjusted, estimate, shown)
        variance = variance + periods.variance(shown if benchmark is None else None)
    if multiplies:
        variance = variance * reference**2
    precision = np.where(whole, ratio(np.ones(len(volume)), variance, np.nan), np.nan)
    # Scale the effective sizes to sum to the real volume. Where variance depends on volume alone,
    # they then equal the volumes.
    unit = float(ratio(volume @ np.isfinite(precision), np.nansum(precision), np.nan))
    funnel = Funnel(reference, unit, _shape(analysis) if multiplies else "normal")
    size = (unit * precision)[listed]
    lowest, highest = funnel.limits(size, COVERAGES[-1])
    table = table.assign(
        adjusted=adjusted[listed], effective_size=size, funnel_lower=lowest, funnel_upper=highest
    )
    table.loc[~whole[listed], ["volume", "crude", "adjusted"]] = np.nan
    if analysis.spec.suppress and analysis.spec.cap:
        table["adjusted"] = np.nan  # Its gap from the crude figure may be one claim's excess.
    return League(
        factor=JOINER.join(columns),
        reference=reference,
        standardised=bool(mix),
        to_expected=every.tariff is not None,
        long_run=bool(periods),
        table=table.reset_index(drop=True),
        funnel=funnel,
    )


def _figures(
    analysis: "Analysis",
    columns: list[str],
    level: Array,
    mix: tuple[RiskRows, Array] | None,
) -> tuple[Array, Array]:
    """Each level's estimate and draws, at the common mix if there is one."""
    every, fits, excess = analysis.observations.detailed, analysis.multiplied, analysis.excess
    if mix is None:
        draws = product([fit.expected for fit in fits] + ([excess.loads] if excess else []))
        expected = fits[0].model.tariff
        return analysis.estimates.groups["estimate"].to_numpy() / expected, draws / expected
    assert analysis.tariff
    cells = np.unique(level, return_index=True)[1]
    labels = {name: every.factor(name) for name in columns}
    rows = RiskRows(
        len(cells), {k: Labelled(x[cells], names) for k, (x, names) in labels.items()}, {}
    )
    return standardised(analysis.tariff, rows, *mix)


def _adjusted(
    analysis: "Analysis", factor: str, level: Array, estimate: Array, multiplies: bool, mixed: bool
) -> Array:
    """Each level's observed figure, moved as far as the common mix moves its estimate. Under a
    cap the model's variance is that of capped claims, so those stand in, with the average load."""
    observations, cap, found = analysis.observations.detailed, analysis.spec.cap, analysis.estimates
    cells = (limited(observations, cap) if cap else observations).against_tariff().moments
    volume = np.bincount(level, cells.weight)
    observed = ratio(np.bincount(level, cells.weight * cells.mean), volume, np.nan) * found.load
    if observations.bounds and not mixed:  # From its own limits and deductibles to the estimate's.
        return observed * ratio(estimate, found.groups["as_recorded"].to_numpy())
    if not mixed:
        return observed
    fitted = ratio(found.rating.loc[found.rating["factor"] == factor, "fitted"].to_numpy(), volume)
    return observed * ratio(estimate, fitted) if multiplies else observed + estimate - fitted


def _shape(analysis: "Analysis") -> Shape:
    observations = analysis.observations
    if observations.kind == "proportion" and observations.tariff is None:
        return "binomial"
    return "poisson" if observations.counted else "gamma"
