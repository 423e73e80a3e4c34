"""Claims and events that are known to have happened, and have no amount yet."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.ledger import Ledger
from shoal.spec import Spec


def open_rows(spec: Spec, numbers: Mapping[str, Array]) -> Array | None:
    """The rows that count for frequency though they have no amount; None with no frequency."""
    if spec.value and spec.catastrophe:
        return np.isnan(numbers["value"])
    if spec.value and spec.count and spec.exposure:
        return np.isnan(numbers["value"]) & (numbers["count"] > 0)
    return None


def apply_threshold(
    threshold: float, numbers: Mapping[str, Array], factors: Sequence[Array], ledger: Ledger
) -> None:
    """Keep the losses that reach a threshold, and the same share of the events with no amount.

    The share is the group's own, or the overall one for a group with no amounts. The events kept
    are evenly spaced in time, so that counts stay whole and follow the list's own trend.
    """
    events = pd.DataFrame({"loss": numbers["value"], "time": numbers["time"]})[ledger.used]
    events["reaches"] = (events["loss"] >= threshold).where(events["loss"].notna()).astype(float)
    overall = events["reaches"].mean()
    passed_over = np.zeros(len(ledger.rows), dtype=bool)
    if events["loss"].isna().any():
        for _, own in events.groupby([codes[ledger.used] for codes in factors]):
            share = own["reaches"].mean() if own["loss"].count() else overall
            blank = own[own["loss"].isna()].sort_values("time", kind="stable").index
            kept_so_far = np.floor(share * np.arange(len(blank) + 1) + 0.5)
            passed_over[blank[np.diff(kept_so_far) == 0]] = True
    below = f"below the threshold of {threshold:,.12g}"
    ledger.exclude(numbers["value"] < threshold, below, loss=False)
    ledger.exclude(passed_over, f"no amount, and among the share taken to be {below}", loss=False)
