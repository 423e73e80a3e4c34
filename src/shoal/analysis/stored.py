"""The leading model of an analysis, as it is stored."""

from dataclasses import replace

import numpy as np
from scipy import optimize

from shoal.analysis.later_periods import later_periods, with_seasons
from shoal.analysis.monitoring.overlap import checksum, last_time
from shoal.analysis.records import Analysis
from shoal.analysis.variables import variables_of
from shoal.arrays import Array
from shoal.errors import ShoalError
from shoal.models.fit import Fit, summarise
from shoal.models.moments import examples, ratio
from shoal.models.observations import Observations
from shoal.scoring.axes import Knots, RiskRows
from shoal.scoring.baseline import Baseline, Mix, Range, StoredVariance, variance_pieces
from shoal.scoring.storage import StoredModel
from shoal.scoring.tabulation import Axes
from shoal.spec.stored import why_no_model

_ROWS, _DRAWS, _SWEEPS = 10_000, 50, 8
"""The most rows and draws to which the variance formula is matched, and the passes of that fit."""
_RANGES: dict[str, Range] = {"identity": "any", "log": "positive"}

_ROWS_AT_ONCE = 1_000_000
"""Scoring takes some 60 bytes a row."""


def stored_model(analysis: Analysis) -> StoredModel:
    """Refused for an audit, for monitoring, and under `suppress`."""
    spec, tariff, observations = analysis.spec, analysis.tariff, analysis.observations
    if tariff is None:
        raise ShoalError(why_no_model(spec.model_dump(mode="json"), "This run"))
    numeric = {name for name, axis in tariff.axes.items() if isinstance(axis, Knots)}
    covariates = tuple(
        own.model_copy(update={"kind": "numeric" if own.column in numeric else "categorical"})
        for own in spec.covariates
    )
    scored = observations if observations.covariates else _by_group(observations.detailed)
    rows, weight, mix = RiskRows.of(scored), scored.weight, []
    for variable in variables_of(rows):
        shares = np.bincount(variable.codes(rows), weight, len(variable.labels)) / weight.sum()
        edges = None if variable.edges is None else list(variable.edges)
        mix.append(
            Mix(name=variable.name, labels=variable.labels, edges=edges, shares=list(shares))
        )
    pieces = np.array_split(np.arange(len(weight)), 1 + len(weight) // _ROWS_AT_ONCE)
    total = sum(weight[some] @ tariff.estimate(scored.take(some)) for some in pieces)
    monitored = not (spec.catastrophe or spec.bounded)
    baseline = Baseline(
        rows=len(observations),
        effective_rows=weight.sum() ** 2 / (observations.weight @ observations.weight),
        average=total / weight.sum(),
        mix=mix,
        noise=[_stored_variance(fit, tariff.axes) for fit in analysis.multiplied]
        if monitored
        else [],
        last_time=last_time(observations.time, analysis.account.dated),
        checksum=checksum(observations, tariff) if monitored else None,
    )
    sha = analysis.provenance.data_sha256 if analysis.provenance else ""
    run = {"digest": analysis.review.digest, "verdict": analysis.verdict, "data_sha256": sha}
    settings = spec.model_copy(update={"covariates": covariates})
    return StoredModel(settings, analysis.account.bands, tariff, baseline, run)


def _by_group(rows: Observations) -> Observations:
    """One row for each group that has any, with the group's volume and its average tariff."""
    seen = rows.moments.seen
    tariff = None if rows.tariff is None else np.take(rows.group_tariff, seen)
    one_each = rows.take(examples(rows.group)[seen])
    return replace(one_each, weight=rows.moments.weight[seen], tariff=tariff)


def _stored_variance(fit: Fit, axes: Axes) -> StoredVariance:
    """A formula for a row's variance that can be stored, fitted to the likelihood's own
    variances."""
    likelihood, few = fit.likelihood, fit.thin(_DRAWS)
    some = fit.observations.take(
        np.arange(0, len(fit.observations), 1 + len(fit.observations) // _ROWS)
    )
    logged = likelihood.target == "median"
    mean, y = summarise(few.mean(some), likelihood.statistic), some.y
    values = _RANGES.get(likelihood.link.name, "share")
    if logged:
        mean, y = likelihood.scale.forward(mean), likelihood.scale.forward(y)
    elif likelihood.scale.log:
        mean, y, values = mean + likelihood.scale.shift, y + likelihood.scale.shift, "positive"
    # Evaluate at twice each weight too. That separates the part of the variance that falls with
    # weight from the rest, even if all weights are equal.
    weights = [some.weight] if likelihood.scale.log else [some.weight, 2 * some.weight]
    drawn = [few.variance(replace(some, weight=weight)) for weight in weights]
    squares = (some.weight * (y - mean)) ** 2
    variances = [
        np.mean(squares / some.weight) / weight
        if draws is None
        else np.broadcast_to(summarise(np.atleast_2d(draws), likelihood.statistic), weight.shape)
        for weight, draws in zip(weights, drawn, strict=True)
    ]
    # Counts may vary more than a named family allows.
    excess = max(squares.sum() / (some.weight**2 @ variances[0]), 1.0) if some.counted else 1.0
    pieces = np.vstack([variance_pieces(values, mean, weight) for weight in weights])
    labels = RiskRows.of(some).labels
    levels = {
        name: (np.tile(labels[name].codes, len(weights)), len(axes[name]))
        for name in map(str, some.levels)
    }
    parts, multipliers = _matched(pieces, np.concatenate(variances), levels)
    noise = StoredVariance(
        values=values,
        parts=list(parts * excess),
        multipliers=multipliers,
        periods=later_periods(fit),
        logged=logged,
    )
    return with_seasons(noise, fit)


def _matched(
    pieces: Array, variance: Array, levels: dict[str, tuple[Array, int]]
) -> tuple[Array, dict[str, list[float]]]:
    """The pieces' coefficients and each level's multiplier, fitted alternately to match `variance`.
    The coefficients minimise the squared relative error, and cannot be negative."""
    multipliers = {name: np.ones(size + 1) for name, (_, size) in levels.items()}
    relative = ratio(pieces, variance[:, None])
    for _ in range(_SWEEPS):
        size = np.sqrt((relative**2).sum(axis=0))
        parts = ratio(optimize.nnls(ratio(relative, size), np.ones(len(variance)))[0], size)
        for name, (level, count) in levels.items():
            short = np.bincount(level, ratio(np.ones(len(level)), relative @ parts, 1.0), count)
            rows = np.bincount(level, minlength=count)
            step = ratio(short, rows, 1.0)
            relative *= step[level, None]
            own = multipliers[name]
            own[:-1] *= step
            own[np.append(rows == 0, True)] = own[:-1][rows > 0].mean()
    return parts, {name: list(own) for name, own in multipliers.items()}
