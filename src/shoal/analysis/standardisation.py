"""Direct standardisation: each level's figure if it had the mix of the data as a whole.

    standardised(level) = Σ_m share(m) × figure(level, m)

where m runs over the combinations of the other factors and the covariates. The figures are the
model's, so a level with no rows of some kind still has one.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from shoal.arrays import Array
from shoal.models.moments import systematic_sample
from shoal.scoring.axes import Labelled, RiskRows
from shoal.scoring.tariff import Tariff

_NUMBERS, _FEWEST, _MOST = 10_000_000, 40, 20_000
"""To bound the work, levels × combinations × draws is kept near `_NUMBERS` by using evenly spaced
combinations: at least `_FEWEST`, chosen from at most `_MOST`."""
_CHUNK = 1_000_000
"""Numbers computed at once, which bounds the memory used."""


def mix_of(rows: RiskRows, weight: Array) -> tuple[RiskRows, Array]:
    """Each kind of row once, and its share of the volume."""
    first, kind = rows.distinct()
    share = np.bincount(kind, weight) / weight.sum()
    return _evenly(rows.take(first), share, np.arange(len(first)), _MOST)


def rate_draws(tariff: Tariff, rows: RiskRows) -> Array:
    """Draws of each row's figure, as rows by draws."""
    return np.prod([each.figure(each.draws(rows)) for each in tariff.formulas], axis=0)


def standardised(
    tariff: Tariff, levels: RiskRows, mix: RiskRows, share: Array
) -> tuple[Array, Array]:
    """Each level's figure and its draws, as draws by levels.

    `levels` has a row for each, with only the columns that say which it is.
    """
    mix, share = mix_of(_without(mix, levels.labels), share)
    n_draws = tariff.formulas[0].deviations.shape[1]
    one = levels.take(np.zeros(1, int))
    rates = tariff.rate(_crossed(one, mix))
    wanted = max(_NUMBERS // (levels.size * n_draws), _FEWEST)
    few, weight = _evenly(mix, share, np.argsort(rates, kind="stable"), wanted)
    figures, draws = np.empty(levels.size), np.empty((levels.size, n_draws))
    step = max(_CHUNK // (few.size * n_draws), 1)
    for start in range(0, levels.size, step):
        some = np.arange(start, min(start + step, levels.size))
        rows = _crossed(levels.take(some), few)
        figures[some] = tariff.rate(rows).reshape(len(some), -1) @ weight
        draws[some] = weight @ rate_draws(tariff, rows).reshape(len(some), few.size, n_draws)
    # The first level is also computed on the whole mix. Correct every level by the error found
    # there.
    exact, rough = rates @ share, figures[0]
    if tariff.formulas[0].link.name != "identity":
        return figures * (exact / rough), draws.T * (exact / rough)
    return figures + (exact - rough), draws.T + (exact - rough)


def _evenly(rows: RiskRows, share: Array, order: Array, n: int) -> tuple[RiskRows, Array]:
    """The rows, or if there are over `n`, those at `n` equal steps of volume along `order`."""
    if rows.size <= n:
        return rows, share
    chosen, times = np.unique(systematic_sample(share, order, n), return_counts=True)
    return rows.take(chosen), times / n


def _without(rows: RiskRows, columns: Collection[str]) -> RiskRows:
    return replace(rows, labels={k: x for k, x in rows.labels.items() if k not in columns})


def _crossed(levels: RiskRows, mix: RiskRows) -> RiskRows:
    """Every level with every row of the mix, level by level."""
    rows = mix.take(np.tile(np.arange(mix.size), levels.size))
    own = {k: Labelled(np.repeat(x.codes, mix.size), x.labels) for k, x in levels.labels.items()}
    return replace(rows, labels={**rows.labels, **own})
