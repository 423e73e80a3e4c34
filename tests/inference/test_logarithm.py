import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest

from shoal.inference.logarithm import log, log1p


def test_the_compiled_logarithms_and_their_gradients_are_numpys():
    x = pt.dvector()
    outputs = [log(x), log1p(x), pt.grad((log(x) + 2 * log1p(x)).sum(), x)]
    compiled = pytensor.function([x], outputs, mode="NUMBA")
    near = np.array([1 - 1e-15, 1, 1 + 1e-15, 0.5**0.5, 2**0.5])
    values = np.concatenate([np.geomspace(1e-300, 1e300, 5001), np.linspace(0.01, 4, 5001), near])
    expected = [np.log(values), np.log1p(values), 1 / values + 2 / (1 + values)]
    for found, wanted in zip(compiled(values), expected, strict=True):
        assert found == pytest.approx(wanted, rel=1e-15, abs=0)
    assert np.isnan(compiled(np.array([-1, np.inf, np.nan]))[0]).all()
