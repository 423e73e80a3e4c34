"""Whether the terms multiply or add."""

from dataclasses import replace

import numpy as np

from shoal.models.families.binomial import LINKS
from shoal.models.families.means.refunds import net_cells
from shoal.models.families.means.variance_fit import VarianceFit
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
positive amounts. Past the second the quantity is signed, and past the first it may be."""
_CLEAR = 3
"""A group is clearly negative if its mean lies this many standard errors below zero."""
_BETTER = 2
"""One link predicts clearly better than the other if it does so by this many standard errors."""
_COMPARED_ROWS = 5_000
"""The two links are compared on at most this many rows, to keep the comparison quick."""


def choose_link(observations: Observations, settings: ModelSettings) -> Link:
    """Terms multiply a quantity that is by nature not negative, and add to one that is signed."""
    if observations.kind == "proportion":
        return LINKS[settings.link]
    if is_signed(observations):
        # Many small refunds look like signed values. With several columns, the fit can tell.
        open_question = not (observations.simple or _plainly_signed(observations))
        return LOG if open_question and _gain_from_adding(observations)[0] < -_BETTER else IDENTITY
    numeric = any(isinstance(values, np.ndarray) for values in observations.covariates.values())
    either = (
        numeric
        and not observations.counted
        and observations.tariff is None
        and observations.y.min() > 0
    )
    if not either:
        return LOG
    gain, lowest = _gain_from_adding(observations)
    return IDENTITY if gain > _BETTER and lowest > 0 else LOG


def is_signed(observations: Observations) -> bool:
    """Whether negative values are more than a few refunds, or make some group clearly negative."""
    if observations.y.min() >= 0:
        return False
    # One negative row is always allowed, so that it cannot decide the link in a small file.
    many = (observations.y < 0).sum() > 1 + _REFUND_ROWS * np.count_nonzero(observations.y)
    return bool(many or _plainly_signed(observations))


def _plainly_signed(observations: Observations) -> bool:
    totals, groups = observations.y * observations.weight, observations.moments
    error = np.sqrt(ratio(groups.squares, groups.df * groups.weight))
    negative = (groups.n > _CLEAR) & (groups.mean < -_CLEAR * error)
    large = -totals[totals < 0].sum() > _REFUND_AMOUNTS * totals[totals > 0].sum()
    return bool(large or negative.any())


def _gain_from_adding(observations: Observations) -> tuple[float, float]:
    """How much better straight lines predict left-out cells on the data's own scale than on its
    logarithm, in standard errors; and the lowest figure that they give on the data's own."""
    rows = replace(observations, time=None).take(
        np.arange(0, len(observations), 1 + len(observations) // _COMPARED_ROWS)
    )
    terms, cells, fits = main_terms(observations, without=("size", "curve")), Cells.of(rows), []
    for link in (IDENTITY, LOG):
        design = Design(terms, predictor_scale(rows.moments, link))
        own = net_cells(cells) if link is LOG else cells
        fits.append(pilot(design, own, link, VarianceFit(own, link)))
    # The leave-one-out residual of a linear smoother is the residual over one less the leverage.
    errors = [
        ((cells.moments.mean - f.fitted) / (1 - f.leverage).clip(min=0.05)) ** 2 for f in fits
    ]
    precision = np.minimum(*(fit.noise.precision(fit.fitted) for fit in fits))
    gain = precision * (errors[1] - errors[0])
    return float(ratio(gain.sum(), gain.std() * np.sqrt(len(gain)))), fits[0].fitted.min()
