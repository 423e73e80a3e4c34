"""Whether the terms multiply or add, and what becomes of refunds where they multiply."""

from dataclasses import replace

import numpy as np

from shoal.models.families.binomial import LINKS
from shoal.models.families.means.variance import VarianceFit
from shoal.models.moments import ratio
from shoal.models.observations import Observations
from shoal.models.scales import IDENTITY, LOG, Link
from shoal.models.structure.cells import Cells
from shoal.models.structure.design import Design
from shoal.models.structure.formula import main_terms
from shoal.models.structure.pilot import pilot, predictor_scale
from shoal.spec import ModelSettings

_REFUND_ROWS, _REFUND_AMOUNTS = 0.15, 0.2
"""Negative values are refunds up to these shares of the rows that are not zero, and of the
positive amounts. Past either, the quantity is signed."""
_CLEAR = 3
"""A group is clearly negative if its mean lies this many standard errors below zero."""
_COMPARED_ROWS = 5_000
"""The two links are compared on at most this many rows, to keep the comparison quick."""


def choose_link(observations: Observations, settings: ModelSettings) -> Link:
    """Terms multiply a quantity that is by nature not negative, and add to one that is signed."""
    if observations.kind == "proportion":
        return LINKS[settings.link]
    if is_signed(observations):
        return IDENTITY
    numeric = any(isinstance(values, np.ndarray) for values in observations.covariates.values())
    either = (
        numeric
        and not observations.counted
        and observations.tariff is None
        and observations.y.min() > 0
    )
    return IDENTITY if either and _adding_predicts_better(observations) else LOG


def is_signed(observations: Observations) -> bool:
    """Whether negative values are more than a few refunds, or make some group clearly negative."""
    if observations.y.min() >= 0:
        return False
    totals, groups = observations.y * observations.weight, observations.moments
    refunds = totals[totals < 0]
    # One negative row is always allowed, so that it cannot decide the link in a small file.
    many = len(refunds) > 1 + _REFUND_ROWS * np.count_nonzero(totals)
    error = np.sqrt(ratio(groups.squares, groups.df * groups.weight))
    negative = (groups.n > _CLEAR) & (groups.mean < -_CLEAR * error)
    large = -refunds.sum() > _REFUND_AMOUNTS * totals[totals > 0].sum()
    return bool(many or large or negative.any())


def net_of_refunds(observations: Observations) -> Observations:
    """Refunds become zeros, and reduce their group's payments in proportion. What a group cannot
    absorb reduces all payments, so that the total is unchanged."""
    if observations.y.min() >= 0:
        return observations
    paid, net = observations.y.clip(min=0), observations.moments.weight * observations.moments.mean
    kept = ratio(
        net.clip(min=0), np.bincount(observations.group, observations.weight * paid, len(net))
    )
    return observations.with_y(paid * kept[observations.group] * net.sum() / net.clip(min=0).sum())


PLAIN_REFUNDS = (
    "# Refunds reduce their group's payments in proportion.",
    "of = pd.factorize(group)[0][cell]",
    "net, gross = np.bincount(of, w * x), np.bincount(of, w * x.clip(0)) + 1e-100",
    "x = x.clip(0) * (net.clip(0) / gross)[of] * net.sum() / net.clip(0).sum()",
)
"""`net_of_refunds` in plain Python."""


def _adding_predicts_better(observations: Observations) -> bool:
    """Whether straight lines predict left-out cells clearly better on the data's own scale than on
    its logarithm, while staying above zero."""
    rows = replace(observations, time=None).take(
        np.arange(0, len(observations), 1 + len(observations) // _COMPARED_ROWS)
    )
    terms, cells, fits = main_terms(observations, without=("size", "curve")), Cells.of(rows), []
    for link in (IDENTITY, LOG):
        design = Design(terms, predictor_scale(rows.moments, link))
        fits.append(pilot(design, cells, link, VarianceFit(cells, link)))
    if fits[0].fitted.min() <= 0:
        return False
    # The leave-one-out residual of a linear smoother is the residual over one less the leverage.
    errors = [
        ((cells.moments.mean - f.fitted) / (1 - f.leverage).clip(min=0.05)) ** 2 for f in fits
    ]
    precision = np.minimum(*(fit.noise.precision(fit.fitted) for fit in fits))
    gain = precision * (errors[1] - errors[0])
    return bool(gain.sum() > 2 * gain.std() * np.sqrt(len(gain)))
