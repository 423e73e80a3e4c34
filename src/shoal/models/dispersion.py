"""Measure how much rows vary about their means, without assuming a distribution."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, special, stats

from shoal.arrays import Array
from shoal.models.moments import Moments, moments, ratio, tie_squares
from shoal.models.sample import Sample
from shoal.models.scales import IDENTITY, LOG, LOGIT, PROBIT, Link
from shoal.models.structure.design import Design, cells_of
from shoal.models.structure.pilot import pilot
from shoal.spec import ModelSettings

_NEAR_ZERO = 0.15
"""Below this coefficient of variation, zero is too far away to shape the data."""
_FEWEST_CLAIMS, _SIZEABLE, _LARGE = 8, 15, 30
_SETTLED = 25
"""The information at which a cell's own rows fix its mean to within a fifth."""
_UNEQUAL = 0.001
"""The significance at which groups get dispersions of their own."""


@dataclass(frozen=True)
class Dispersion:
    """The factor by which the variance exceeds the quasi-likelihood's variance function."""

    by_cell: Array
    by_group: Array
    df: float
    """The degrees of freedom that the estimate is worth, given the residuals' kurtosis."""
    variation: float
    """The share, on the log scale, of the measured differences between cells that is kept."""
    damped: Array
    """The cells whose dispersion that raised."""
    understated: Array
    """Each cell's measured dispersion over the damped one. Only a large cell's can be below 1."""
    errors: Array
    """The standard error of each cell's average, as measured."""
    summary: str
    overall: float
    excess: float
    """For counts, how many standard errors the dispersion lies above one."""


def quasi_link(sample: Sample, settings: ModelSettings) -> Link:
    """The link that keeps estimates within the range that the data can take."""
    if sample.kind == "proportion":
        return PROBIT if settings.link == "probit" else LOGIT
    groups = sample.moments
    positive = (groups.mean >= 0).all() and groups.overall > 0 and sample.y.min() >= 0
    near_zero = groups.total_sd > _NEAR_ZERO * groups.overall
    multiplied = sample.kind != "mean" or sample.tariff is not None
    return LOG if positive and (near_zero or multiplied) else IDENTITY


def repeats_an_amount(groups: Moments) -> Array:
    """Whether a group's rows share one value other than zero, which only means no claims."""
    return groups.tied & (groups.mean != 0)


def quasi_variance(link: Link, mean: Array) -> Array:
    """The variance function that goes with a link."""
    if link is IDENTITY:
        return np.ones_like(mean)
    return mean if link is LOG else mean * (1 - mean)


def measure_dispersion(sample: Sample, link: Link, variation: float = 1.0) -> Dispersion:
    """A common level, a trend with the mean for amounts, and each group's own departure."""
    design, (cell, rows) = Design(sample), cells_of(sample)
    size, variance = len(rows), partial(quasi_variance, link)
    cells = moments(sample.y, sample.weight, cell, size)
    # With exposures, what matters is the variance of a total, so rows count by their exposure.
    by_exposure = sample.kind in ("frequency", "proportion", "pure-premium")
    emphasis = sample.weight if by_exposure else np.ones(len(sample))
    emphasised = np.bincount(cell, emphasis, size)
    concentration = ratio(np.bincount(cell, emphasis * sample.weight, size), cells.weight)
    trending = link is LOG and not sample.counted

    phi: Array | None = np.ones(size) if sample.counted else None
    if trending and sample.moments.squares.any():
        # No fitted value enters the first guess, so that the first fit cannot chase the noise.
        groups = sample.moments
        phi = np.full(size, groups.squares.sum() / groups.df.sum() / groups.overall)
    for _ in range(1 if link is IDENTITY else 2):
        first = pilot(design, rows, cells, link, variance, phi)
        centre, leverage = (cells.mean, 1.0) if sample.simple else (first.fitted, first.leverage)
        squared = sample.weight * (sample.y - centre[cell]) ** 2
        squares = np.bincount(cell, emphasis * squared, size)
        if not sample.counted and sample.simple:
            size_of = first.fitted if trending else cells.total_sd
            ties = tie_squares(cells, cells.squares / size_of**2, np.sqrt(sample.weight.mean()))
            squares += ratio(emphasised, cells.n) * ties * size_of**2 * repeats_an_amount(cells)
        df = emphasised - leverage * concentration
        df = np.where(df > 1e-9 * emphasised, df, 0.0)
        relative = first.fitted / cells.overall if trending else np.ones(size)
        power = _power(squares, df, cells, relative, sample) if trending else 1.0
        shape = relative ** (power - 1)
        unit = variance(first.fitted) * shape
        if sample.counted:
            # Pooled as totals, so that a rare event in a small cell cannot dominate.
            level = max(float(ratio(squares.sum(), unit @ df)), 1.0)
        else:
            level = _level(squares, unit, df, first.information < _SETTLED)
        phi = level * shape

    assert phi is not None
    kurtosis = _kurtosis(squared, emphasis, cell, size, None if sample.simple else unit)
    worth = ratio(df * emphasised, np.bincount(cell, emphasis**2, size)) * 2 / (kurtosis - 1)
    own = np.ones(size)
    if sample.simple:
        # Among zeros, a few claims cannot show a group's own dispersion.
        claims = np.bincount(cell, sample.y != 0, size)
        shown = claims >= np.minimum(cells.n, _FEWEST_CLAIMS)
        own = _departures(ratio(squares, df * unit * level), worth * shown)
    phi = (phi * own).clip(min=1.0 if sample.counted else 0.0)
    common = cells.weight @ phi / cells.weight.sum()
    errors = np.sqrt(ratio(phi * variance(first.fitted), cells.weight, np.inf))
    # A sizeable group's own scatter counts too, with a margin for a tail that it has not shown.
    scatter = 1.5 * np.sqrt(ratio(cells.squares, cells.df * cells.weight))
    errors = np.where((cells.n >= _SIZEABLE) & (scatter > 0), np.minimum(errors, scatter), errors)
    damped = (phi < common) & (variation < 1)
    understated = (phi / common) ** (1 - variation)
    phi = phi / understated
    by_group = ratio(
        np.bincount(rows.group, cells.weight * phi, sample.n_groups),
        np.bincount(rows.group, cells.weight, sample.n_groups),
        common,
    )
    assumed = sample.counted and not worth.any()
    return Dispersion(
        phi,
        by_group,
        1e6 if assumed else max(float(worth.sum()), 4.0),
        variation if np.ptp(phi) > 0 else 0.0,
        damped,
        np.where(cells.n >= _LARGE, understated, understated.clip(min=1)),
        errors,
        _summary(sample, level, power if trending else None, bool(np.ptp(own)), variation),
        level,
        _excess(sample, unit[cell], level, float(df @ unit)) if sample.counted else np.nan,
    )


def _level(squares: Array, unit: Array, df: Array, thin: Array) -> float:
    """The average ratio of squares to `unit`. That is far too low in `thin` cells, where a few rows
    make both the squares and the fitted mean, so those are pooled as totals if that gives more."""
    ratios = squares / unit
    pooled = df[thin].sum() * ratio(squares[thin].sum(), unit[thin] @ df[thin])
    total = ratios[~thin].sum() + max(ratios[thin].sum(), pooled)
    return float(total / df.sum()) if df.any() else 1.0


def _power(squares: Array, df: Array, cells: Moments, mean: Array, sample: Sample) -> float:
    """The power of the mean that the variance follows, shrunk toward the usual one."""
    usual = 1.5 if sample.kind == "pure-premium" else 2.0
    used = (df > 0) & (squares > 0)
    if used.sum() < 3:
        return usual
    worth = cells.n[used] / (cells.n[used] + 10)
    x, y = np.log(mean[used]), np.log(squares[used] / df[used])
    if not sample.simple:
        # Most cells hold a row or two, whose squares are too noisy to take logs of.
        band = np.searchsorted(np.quantile(x, np.linspace(0, 1, 11)[1:-1]), x)
        total = np.bincount(band, df[used], 10)
        worth = (total > 0) * 1.0
        x = ratio(np.bincount(band, df[used] * x, 10), total)
        y = np.log(ratio(np.bincount(band, squares[used], 10), total, 1.0))
    x, y = x - np.average(x, weights=worth), y - np.average(y, weights=worth)
    spread = worth @ x**2
    if spread <= 0:
        return usual
    slope = worth @ (x * y) / spread
    noise = (worth @ (y - slope * x) ** 2 + 0.2) / max((worth > 0).sum() - 2, 1)
    trust = spread / (spread + noise)
    return float(np.clip(usual + trust * (slope - usual), 0, 2))


def _kurtosis(squared: Array, emphasis: Array, cell: Array, size: int, unit: Array | None) -> float:
    """Of the residuals, each against its own group's variance or else the fitted one."""
    if unit is None:
        unit = ratio(np.bincount(cell, emphasis * squared, size), np.bincount(cell, emphasis, size))
    standard = ratio(squared, unit[cell])
    used = emphasis * (unit[cell] > 0)
    if not used @ standard:
        return 3.0
    return max(3.0, float((used @ standard**2) * used.sum() / (used @ standard) ** 2))


def _departures(observed: Array, df: Array) -> Array:
    """Each group's variance ratio, moderated toward the rest (Smyth 2004), if they differ."""
    used = (df > 0) & (observed > 0)
    if used.sum() < 2:
        return np.ones(len(df))
    half = df[used] / 2
    logs = np.log(observed[used]) - special.digamma(half) + np.log(half)
    noise = special.polygamma(1, half)
    heterogeneity = ((logs - np.average(logs, weights=1 / noise)) ** 2 / noise).sum()
    if stats.chi2.sf(heterogeneity, used.sum() - 1) > _UNEQUAL:
        return np.ones(len(df))
    between = (heterogeneity - used.sum() + 1) / (
        (1 / noise).sum() - (noise**-2).sum() / (1 / noise).sum()
    )
    prior = optimize.brentq(lambda x: special.polygamma(1, x) - between, 1e-4, 1e12)
    centre = np.average(logs, weights=1 / (noise + between))
    typical = np.exp(centre + special.digamma(prior) - np.log(prior))
    df = np.where(used, df, 0)
    moderated = (2 * prior * typical + df * observed) / (2 * prior + df)
    # A small variance must be earned: allow for its uncertainty as a t interval would.
    allowance = (special.stdtrit(np.maximum(2 * prior + df, 0.2), 0.975) / 1.96) ** 2
    return np.minimum(moderated * allowance, np.maximum(moderated, 1))


def _excess(sample: Sample, unit: Array, level: float, expected: float) -> float:
    """A count's squared residual has variance of about v + 2v², where v is its own variance."""
    variance = sample.weight * unit
    return float((level - 1) * expected / np.sqrt((variance + 2 * variance**2).sum()))


def _summary(sample: Sample, level: float, power: float | None, own: bool, kept: float) -> str:
    if sample.counted:
        base = "Poisson" if sample.kind == "frequency" else "binomial"
        text = f"Counts vary {level:,.2f} times as much as a {base} allows"
    elif power is None:
        text = "The variance does not depend on the mean"
    else:
        text = f"The variance rises as the mean to the power {power:.1f}"
    if kept == 0:
        return "One dispersion serves all groups, so that the totals balance."
    text += ", with a moderated factor for each group." if own else "."
    if kept < 1:
        return text + " Differences in dispersion are damped, so that the totals balance."
    return text
