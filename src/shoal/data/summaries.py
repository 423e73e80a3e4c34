"""Rows under a table that give its average, count or extremes."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc

from shoal.arrays import Array
from shoal.data.labels import Labels
from shoal.data.table import flags

_LAST_ROWS, _FEWEST_ABOVE = 10, 3
"""Summaries are sought among this many last rows, and must summarise at least this many."""
STATISTICS: dict[str, Callable[[Array], float]] = {
    r"((grand|overall) )?(average|avg|mean)|mittelwert|durchschnitt|moyenne": np.mean,
    r"median": np.median,
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"count": len,
    r"sd|st(an)?d(ard)?\.? ?dev(iation)?|stdev": partial(np.std, ddof=1),
}
"""By a pattern for its label, each statistic that may stand under a table."""


def summary_rows(labels: Sequence[Labels], columns: Sequence[Array], body: Array) -> Array:
    """The last rows of `body` that are called a statistic, and equal that of the rows above."""
    found = np.zeros(len(body), dtype=bool)
    last = np.flatnonzero(body)[-_LAST_ROWS:]
    called = {}
    for name, statistic in STATISTICS.items():
        for factor in labels:
            texts = factor.texts.take(factor.spelling[last])
            rows = last[flags(pc.match_substring_regex(texts, f"(?i)^({name})[.:]?$"))]
            # A label that other rows bear too is a group.
            if len(rows) == 1 and (factor.codes == factor.codes[rows[0]]).sum() == 1:
                called[rows[0]] = statistic
    if not called or not set(last[last >= min(called)]) <= called.keys():
        return found
    for values in columns:
        above = values[body & np.isfinite(values) & (np.arange(len(body)) < min(called))]
        for row, statistic in called.items() if len(above) >= _FEWEST_ABOVE else ():
            found[row] |= _is_rounded(values[row], statistic(above))
    return found


def _is_rounded(printed: float, exact: float) -> bool:
    """Whether `printed` is `exact` rounded to some decimal place, and within 1% of it."""
    rounded = np.array([round(float(exact), places) for places in range(10)])
    return bool(
        np.isclose(printed, rounded, rtol=1e-9, atol=0).any()
        and np.isclose(printed, exact, rtol=0.01, atol=0)
    )
