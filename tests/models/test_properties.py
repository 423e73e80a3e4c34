"""What must hold of the default model on any data, tried on seeded random portfolios."""

from dataclasses import replace

import numpy as np
import pytest

from shoal.models.fit import fit_model
from shoal.models.observations import Observations
from shoal.spec import ModelSettings, Sampler

KINDS = ("amounts", "zeros", "signed", "counts", "proportions", "premiums")
each_kind = pytest.mark.parametrize("kind", KINDS)


def portfolio(kind, seed=0, far=1.0):
    """Groups a hundredfold apart. The first has ample data, and is `far` times its like."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    group = np.repeat(np.arange(15), [2000, *rng.integers(3, 60, 14)])
    level = (rng.lognormal(0, 1.2, 15) * np.append(far, np.ones(14)))[group]
    n, exposure = len(group), rng.lognormal(0, 0.7, len(group))
    if kind in ("amounts", "zeros"):
        paid = rng.uniform(size=n) > 0.3 * (kind == "zeros")
        return Observations.of("mean", rng.gamma(2, 500 * level) * paid, group)
    if kind == "signed":
        return Observations.of("mean", rng.normal(10 * np.log(level), 8), group)
    if kind == "proportions":
        trials = np.ceil(200 * exposure).astype(int)
        return Observations.of(
            "proportion", rng.binomial(trials, level / (level + 9)) / trials, group, trials
        )
    if kind == "counts":
        return Observations.of(
            "frequency", rng.poisson(20 * exposure * level) / exposure, group, exposure
        )
    paid = rng.gamma(rng.poisson(exposure * np.sqrt(level)), 1000 * np.sqrt(level))
    return Observations.of("pure-premium", paid / exposure, group, exposure)


def fitted(observations):
    return fit_model(observations, ModelSettings(family="means"), Sampler(), careful=False)


def moved(before, after):
    """The largest change in an estimate, in posterior standard deviations."""
    return (np.abs(after.estimate - before.estimate) / before.expected.std(axis=0)).max()


def plus(observations, y, group, weight):
    rows = zip(
        (observations.y, observations.group, observations.weight), (y, group, weight), strict=True
    )
    return Observations.of(observations.kind, *(np.append(old, new) for old, new in rows))


@each_kind
@pytest.mark.parametrize("far", [0.01, 100])
def test_ample_data_speak_for_themselves_and_totals_agree(kind, far):
    fit = fitted(observations := portfolio(kind, 1, far))
    groups = observations.moments
    assert abs(fit.estimate[0] - groups.mean[0]) < 0.6 * fit.expected[:, 0].std()
    low, high = np.quantile(fit.expected @ groups.weight, [0.025, 0.975])
    assert low < groups.weight @ groups.mean < high


@each_kind
def test_one_more_ordinary_row_moves_little(kind):
    observations = portfolio(kind)
    more = plus(observations, observations.y[0], 0, observations.weight[0])
    assert moved(fitted(observations), fitted(more)) < 0.2


@pytest.mark.parametrize("kind", ["zeros", "premiums"])
def test_one_zero_turned_to_minus_one_moves_nothing(kind):
    observations = portfolio(kind)
    y = observations.y.copy()
    y[np.flatnonzero(y == 0)[-1]] = -1
    assert moved(fitted(observations), fitted(observations.with_y(y))) < 0.2


@pytest.mark.parametrize("kind", ["counts", "premiums"])
def test_empty_rows_with_almost_no_exposure_move_nothing(kind):
    observations = portfolio(kind)
    more = plus(observations, np.zeros(45), np.repeat(np.arange(15), 3), np.full(45, 1e-4))
    assert moved(fitted(observations), fitted(more)) < 0.25


def test_splitting_exposure_changes_nothing_where_counts_are_poisson():
    observations, rng = portfolio("counts"), np.random.default_rng(0)
    count, share = (
        np.rint(observations.y * observations.weight),
        rng.uniform(0.1, 0.9, len(observations)),
    )
    first, weight = rng.binomial(count.astype(int), share), observations.weight * share
    rest = observations.weight - weight
    split = plus(
        replace(observations, y=first / weight, weight=weight),
        (count - first) / rest,
        observations.group,
        rest,
    )
    whole, halves = fitted(observations), fitted(split)
    assert moved(whole, halves) < 0.2
    assert halves.expected.std(axis=0) == pytest.approx(whole.expected.std(axis=0), rel=0.15)


@pytest.mark.parametrize("kind", ["counts", "premiums"])
def test_the_unit_of_exposure_changes_nothing(kind):
    observations = portfolio(kind)
    years, days = (
        fitted(observations),
        fitted(replace(observations, y=observations.y / 365, weight=observations.weight * 365)),
    )
    assert (np.abs(365 * days.estimate - years.estimate) < 0.2 * years.expected.std(axis=0)).all()
