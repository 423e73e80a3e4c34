"""The product-limit estimate of survival, for losses that are truncated and censored."""

import numpy as np
import pandas as pd

from shoal.arrays import Array


def kaplan_meier(loss: Array, deductible: Array, limit: Array) -> pd.DataFrame:
    """At each distinct `loss` below its limit: the `survival` beyond it, and those `at_risk`.

    A loss is at risk from its deductible to its recorded amount, and S(x) = ∏ (1 − d / r) over the
    amounts up to x, where d losses end and r are at risk (Kaplan and Meier 1958).
    """
    amounts, ended = np.unique(loss[loss < limit], return_counts=True)
    entered = np.searchsorted(np.sort(np.minimum(deductible, loss)), amounts, side="right")
    at_risk = entered - np.searchsorted(np.sort(loss), amounts, side="left")
    survival = np.cumprod(1 - ended / at_risk)
    return pd.DataFrame({"loss": amounts, "survival": survival, "at_risk": at_risk})
