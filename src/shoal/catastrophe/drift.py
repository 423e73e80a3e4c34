"""Whether the years of the period are alike, as the simulation assumes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from shoal.catastrophe.events import Events

RECENT_YEARS = 10
"""The most years that count as recent."""


@dataclass(frozen=True)
class FrequencyDrift:
    """Yearly counts of all groups together, against the model's."""

    span: int
    """How many last years count as recent: ten, or a third of a shorter period."""
    overall: float
    recent: float
    fitted: float
    """What the model expects of a recent year."""
    p: float
    """The smaller p-value of two tests, for a step in the recent years and for a steady trend,
    doubled to allow for there being two."""
    dispersion: float
    """The variance of a year's count over the model's, with any steady trend removed."""
    p_dispersion: float


def frequency_drift(history: pd.DataFrame) -> FrequencyDrift:
    """Test the yearly counts for a trend and for a step in the recent years.

    Each is a score test on the Pearson residuals r: z = x·r / sqrt(φ x·x), where x is the centred
    year, or the centred indicator of a recent year. The dispersion φ is the residuals' variance
    about a straight line, and is taken as at least 1.
    """
    events, fitted, variance, observed = (
        history[c].to_numpy(float) for c in ("events", "fitted", "variance", "observed")
    )
    years = len(events)
    span = max(1, min(RECENT_YEARS, years // 3))
    residual, time = (events - fitted) / np.sqrt(variance), np.arange(years) - (years - 1) / 2
    scatter = residual - residual.mean() - time * (time @ residual) / (time @ time)
    dispersion = float(scatter @ scatter / (years - 2))
    late = (np.arange(years) >= years - span) - span / years
    z = max(abs(x @ residual) / np.sqrt(x @ x * max(dispersion, 1)) for x in (time, late))
    return FrequencyDrift(
        span,
        float(events.sum() / observed.sum()),
        float(events[-span:].sum() / observed[-span:].sum()),
        float(fitted[-span:].sum() / observed[-span:].sum()),
        min(1.0, float(4 * stats.norm.sf(z))),
        dispersion,
        float(stats.chi2.sf(dispersion * (years - 2), years - 2)),
    )


def severity_drift(events: Events) -> tuple[float, float]:
    """The yearly growth of a typical loss within its group, and its p-value.

    It is the least-squares slope of log loss on year, with an intercept for each group.
    """
    rows = events.severity
    kept = rows.y > 0
    frame = pd.DataFrame({"x": events.year[kept].astype(float), "y": np.log(rows.y[kept])})
    groups = frame.groupby(rows.group[kept])
    x, y = (frame - groups.transform("mean")).to_numpy().T
    df = len(x) - groups.ngroups - 1
    if df < 1 or not x.any() or not y.any():
        return 0.0, 1.0
    slope = x @ y / (x @ x)
    error = np.sqrt(((y - slope * x) ** 2).sum() / df / (x @ x))
    return float(np.expm1(slope)), float(2 * stats.t.sf(abs(slope) / max(error, 1e-12), df))


def season_bias(events: Events) -> tuple[float, float] | None:
    """How far seasonality biases the rates when part years count by the calendar, and its p-value.

    The dates of events in whole years show what share of a year's events the first and last part
    years would really have covered. That is compared with their share of the calendar. None unless
    there are dates, part years and events in whole years.
    """
    time, (first, last) = events.listed.time, events.observed[[0, -1]]
    assert time is not None
    dates = time[events.observed[np.floor(time).astype(int) - events.first] == 1] % 1
    if not events.dated or min(first, last) == 1 or not len(dates):
        return None
    gap = np.mean(1.0 * (dates >= 1 - first) + (dates < last)) - first - last
    # With no season dates are uniform, and the two stretches overlap by this much.
    overlap = max(first + last - 1, 0)
    variance = (first + last + 2 * overlap - (first + last) ** 2) / len(dates)
    p = 2 * stats.norm.sf(abs(gap) / np.sqrt(max(variance, 1e-12)))
    return float(gap / events.observed.sum()), float(p)
