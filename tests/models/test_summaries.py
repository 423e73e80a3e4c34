"""The arithmetic that takes a quicker path on large arrays, against NumPy's and pandas's."""

import numpy as np
import pandas as pd
import pytest

from shoal.models.fit import quantiles
from shoal.models.moments import combined


@pytest.mark.parametrize("columns", [1, 3, 1500])
def test_quantiles_are_numpys(columns):
    draws = np.random.default_rng(0).lognormal(size=(1000, columns))
    assert quantiles(draws, 0.5, 0.025) == pytest.approx(np.quantile(draws, [0.5, 0.025], axis=0))


@pytest.mark.parametrize("levels", [5, 5000])
def test_combinations_are_numbered_in_order(levels):
    first, second = np.random.default_rng(0).integers(levels, size=(2, 2000)) * 2
    expected = pd.DataFrame({"a": first, "b": second}).groupby(["a", "b"]).ngroup()
    assert combined(first, second).tolist() == expected.tolist()
