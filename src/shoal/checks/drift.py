"""Do the rows move with time in a way that the model leaves out?"""

import numpy as np
import pandas as pd
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.checks.case import Case
from shoal.checks.check import MATERIAL, SIGNIFICANCE, Check, Outcome, Untested, grade
from shoal.checks.measures import chance
from shoal.models.moments import ratio

PERIODS, _FEWEST = 50, 3


def periods(time: Array) -> Array:
    """Each row's period: its own time, or one of `PERIODS` equal spans where there are more."""
    times = np.sort(pd.unique(time))
    if len(times) > PERIODS:
        times = np.linspace(times[0], times[-1], PERIODS + 1)[:-1]
    return np.searchsorted(times, time, side="right") - 1


def measure(case: Case) -> Outcome | Untested | None:
    """A line through each period's actual less expected, judged by the scatter about it."""
    sample = case.sample
    # A catastrophe study tests the drift of its events and losses itself.
    if sample.time is None or case.panel.spec.catastrophe:
        return None
    period, fitted = periods(sample.time), case.fitted()
    volume = np.bincount(period, sample.weight)
    seen = volume > 0
    if seen.sum() < _FEWEST:
        return Untested(f"It takes at least {words.count(_FEWEST, 'period')} to show a drift.")
    time, actual, expected = (
        np.bincount(period, sample.weight * values)[seen] / volume[seen]
        for values in (sample.time, sample.y, fitted)
    )
    volume = volume[seen]
    gap = (actual - expected) / case.size(expected)
    centred = time - np.average(time, weights=volume)
    slope = (volume * centred) @ gap / (volume @ centred**2)
    line = np.average(gap, weights=volume) + slope * centred
    df = len(time) - 2
    error = np.sqrt(volume @ (gap - line) ** 2 / df / (volume @ centred**2))
    p = float(2 * stats.t.sf(ratio(abs(slope), error, np.inf if slope else 0.0), df))
    change = line[-1] - line[0]
    table = pd.DataFrame({"time": time, "volume": volume, "actual": actual, "expected": expected})
    table["trend"] = expected + line * case.size(expected)
    drifts = p < case.level and abs(change) > case.material
    amount = f"{words.percent(abs(change))} of the average"
    if case.additive:
        amount = words.number(abs(change) * case.size(expected)[0])
    message = (
        f"Against the model, values {'rise' if change > 0 else 'fall'} by {amount} from the "
        "first period to the last"
    )
    if drifts:
        message += f" ({chance(p)}), so the estimates describe the past average, not the present."
    else:
        why = "is small" if p < case.level else "chance could explain"
        message += f", which {why} ({chance(p)})."
    remedy = "Keep only recent periods, adjust the values to one date, or fit a trend."
    return Outcome(grade(drifts), message, change, remedy, evidence={"periods": table})


CHECK = Check(
    "drift",
    "Drift",
    measure,
    "It looks for one straight trend shared by all groups, and can miss a cycle or a late step.",
    (SIGNIFICANCE, MATERIAL),
)
