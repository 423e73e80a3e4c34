"""Which of the usable rows are kept out of the fit."""

import numpy as np
import pandas as pd

from shoal.arrays import Array
from shoal.data.dataset import Dataset
from shoal.data.filtering import ConditionResult, evaluate
from shoal.data.numbers import NumberReader
from shoal.data.parsing import column_roles
from shoal.data.table import Column
from shoal.errors import ShoalError
from shoal.spec import Spec

HELD_OUT = "held out, to test the model"


# `model.py` holds a copy of this function's source, so it uses pandas and NumPy alone.
def drawn(rows: pd.DataFrame, share: float, seed: int) -> np.ndarray:
    """A random share of the rows. They are sorted first, so that their order does not matter."""
    rows = rows.reset_index(drop=True)
    for name in rows.select_dtypes(float):  # The last bits of a number depend on what read it.
        mantissa, exponent = np.frexp(rows[name])
        rows[name] = np.ldexp(mantissa.round(10), exponent)
    order = rows.sort_values(list(rows.columns), kind="stable").index
    chosen = np.empty(len(rows), dtype=bool)
    chosen[order] = np.random.default_rng(seed).permutation(len(rows)) < round(share * len(rows))
    return chosen


def holdout_results(
    spec: Spec, columns: dict[str, Column], reader: NumberReader
) -> list[ConditionResult]:
    """Which rows meet the hold-out's condition; an empty list if it has none."""
    try:
        return evaluate(spec.holdout_conditions, columns, reader)
    except ShoalError as error:
        raise ShoalError(str(error).replace("filter '", "holdout '", 1)) from None


def held_out(spec: Spec, dataset: Dataset, met: Array | None) -> Array:
    """Which of the rows are held out. `met` marks those that meet the condition, if any."""
    held = met
    if held is None:
        assert spec.holdout_share
        # With the numbers first, another covariate changes the draw only among equal rows.
        parts = [dataset.numbers[list(column_roles(spec))], dataset.factors, dataset.covariates]
        rows = pd.concat(parts, axis=1, ignore_index=True)
        for name, labels in rows.select_dtypes("category").items():
            rows[name] = labels.cat.reorder_categories(sorted(labels.cat.categories))
        held = drawn(rows, spec.holdout_share, spec.seed)
    if held.all() or not held.any():
        raise ShoalError(
            f"--holdout '{spec.holdout}' holds out {'all' if held.any() else 'none'} of the "
            f"{len(held):,} rows that can be used. Give a condition that some of them meet, or a "
            "share such as 0.2."
        )
    return held
